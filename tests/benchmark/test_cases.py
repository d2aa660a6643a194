import pytest

from benchmark.case import SUITES, load_suite, select
from codeteam.errors import SetupError
from tests.benchmark.projects import REFERENCES, verdict_on

CASES = [case for case in select(list(SUITES), []) if not case.project]
# A command, Python packages, Node packages and a page. The others show only that their own data is right.
ONE_OF_EACH_KIND = {"temperature", "lending-library", "short-links", "floor-tiles"}


def each_case():
    for number, case in enumerate(CASES):
        # One worker for each toolchain, so that nothing is installed or compiled twice.
        kinds = [end for end in (".go", "package.json", "requirements.txt") if any(end in path for path in case.files)]
        marks = [pytest.mark.xdist_group(f"references-{kind}") for kind in kinds]
        marks += [pytest.mark.exhaustive] * (case.name not in ONE_OF_EACH_KIND)
        # Numbered, so that a test log gives no untuned case away.
        yield pytest.param(case, id=f"untuned-{number}" if case.untuned else case.name, marks=marks)


@pytest.mark.parametrize("case", list(each_case()))
def test_checks_pass_on_the_reference_and_fail_on_a_broken_one(case, sharing_rig, tmp_path):
    files, (sound, faulty) = REFERENCES[case.name]["files"], REFERENCES[case.name]["break"]
    assert sorted(files) == sorted(case.files)
    assert verdict_on(case, files, sharing_rig, tmp_path).failures == []

    assert sum(text.count(sound) for text in files.values()) == 1
    files = {path: text.replace(sound, faulty) for path, text in files.items()}
    broken = verdict_on(case, files, sharing_rig, tmp_path)
    assert not broken.works
    assert broken.failures
    if case.suite == "apps":  # it runs, and is caught by its one broken rule
        assert broken.passed >= broken.total / 2


@pytest.mark.parametrize(("name", "tuned", "untuned"), [("small", 14, 7), ("apps", 12, 4)])
def test_the_untuned_part_comes_last(name, tuned, untuned):
    suite = load_suite(name)
    assert [case.untuned for case in suite] == [False] * tuned + [True] * untuned
    assert all(case.untuned == (case.description.parent.name == "untuned") for case in suite)


@pytest.mark.parametrize(
    "case",
    [
        pytest.param(it, id=it.name, marks=[pytest.mark.exhaustive] * bool(n))
        for n, it in enumerate(load_suite("changes"))
    ],
)
def test_the_checks_of_a_change_pass_only_with_its_edits(case, sharing_rig, tmp_path):
    files = case.start
    assert not verdict_on(case, files, sharing_rig, tmp_path).works
    for path, old, new in REFERENCES[case.name]["edits"]:
        assert files[path].count(old) == 1
        files[path] = files[path].replace(old, new)
    assert verdict_on(case, files, sharing_rig, tmp_path).works


def test_no_description_shows_a_hidden_input():
    for case in load_suite("small"):
        text = case.description.read_text(encoding="utf-8")
        inputs = [check.stdin or check.run for check in case.checks if check.run] + list(case.inputs.values())
        assert [shown for shown in inputs if f"{shown.strip()}\n" in text] == [], case.name


def test_selection():
    assert {case.suite for case in select([], [])} == {"small"}
    assert [case.name for case in select([], ["blog-api", "gcd"])] == ["gcd", "blog-api"]
    assert [case.time_limit for case in select(["classic", "small"], [], 7)] == [1800] * 6 + [300]
    assert [load_suite(name)[0].time_limit for name in ("apps", "web", "changes")] == [1200, 1200, 900]
    with pytest.raises(SetupError, match="no case 'gcd'"):
        select(["classic"], ["gcd"])
    with pytest.raises(SetupError, match="no suite 'large'"):
        select(["large"], [])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[a", "Cannot read"),
        ("files = []", "one .table. for each case"),
        ('[a]\ndescription = "gone.txt"\nfiles = []', "no description at"),
        ('[a]\ndescription = "a.txt"', "a.files: Field required"),
        ('["../a"]\ndescription = "a.txt"\nfiles = []', "name: String should match"),
        ('[a]\ndescription = "a.txt"\nfiles = []\ninputs."../x" = ""', "not a path inside"),
        ('[a]\ndescription = "a.txt"\nfiles = []\nchecks = [{output = "1"}]', "either `run` or `request`"),
        ('[a]\ndescription = "a.txt"\nfiles = []\nchecks = [{run = "x", ouput = "1"}]', "checks.0.ouput"),
        ('[a]\ndescription = "a.txt"\nfiles = []\nchecks = [{request = "GET /"}]', "needs `serve`"),
    ],
)
def test_a_faulty_suite_is_refused_with_its_cause(text, message, tmp_path):
    (tmp_path / "a.txt").write_text("Anything")
    (tmp_path / "mine.toml").write_text(text)
    with pytest.raises(SetupError, match=message):
        load_suite(str(tmp_path / "mine.toml"))
