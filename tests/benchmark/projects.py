from benchmark.case import references
from benchmark.hidden import judge
from codeteam.store.workspace import Workspace

REFERENCES = references()


def write_project(folder, files):
    project = Workspace(folder)
    for path, text in files.items():
        project.write(path, text)
    return project


def verdict_on(case, files, rig, folder):
    snapshot = write_project(folder / "project", files).snapshot(folder / "store")
    return judge(case, snapshot, folder / "store", rig)
