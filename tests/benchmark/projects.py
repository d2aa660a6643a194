from benchmark.case import references
from benchmark.hidden import judge
from benchmark.mutants import write_project

REFERENCES = references()


def verdict_on(case, files, rig, folder):
    snapshot = write_project(folder / "project", files).snapshot(folder / "store")
    return judge(case, snapshot, folder / "store", rig)
