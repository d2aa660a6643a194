"""Reading the tester's and the reviewer's JSON, whatever it holds."""

import json
import random
from contextlib import suppress
from types import SimpleNamespace

import pytest

from codeteam.spec import Operation, Spec
from codeteam.spec.acceptance import Acceptance, read_acceptance, write_acceptance
from codeteam.spec.derived import derived_scenarios
from codeteam.team.assignment import Complaint, Prompt, Reply
from codeteam.team.interface_reader import InterfaceReader
from codeteam.team.reviewer import Reviewer
from codeteam.team.scenario_writer import ScenarioWriter
from codeteam.team.tester import SpecReader
from tests.check.helpers import spec_of

TEXT = "Flask in app.py, on port 81, with data.json and API_KEY. POST /a adds one. GET /a/{key} gives it."
KINDS = ["api", "page", "command", "watcher", "library", "sam"]
VALUES = [None, True, 0, -1, 81, 2.5, 10**30, float("inf"), "", " ", "a", 'ñ\n"\\', "\ud800", "\0", "../a", "{{a}}"]
VALUES += ["app.py", "API_KEY=x", "request", "GET /a", "/a/{", "f(1)", "sqlite", "set-up", [], {}]


def read(reader, value):
    return reader.read(json.dumps(value), Prompt(""))


def spoiled(value, dice):
    """With a few of its parts replaced by any JSON."""
    if dice.random() < 0.1:
        anything = dice.choice(VALUES)
        return dice.choice([anything, anything, [anything], {str(dice.choice(VALUES)): anything}])
    if isinstance(value, dict):
        return {key: spoiled(item, dice) for key, item in value.items()}
    return [spoiled(item, dice) for item in value] if isinstance(value, list) else value


def results_of(reader, sound):
    dice, results = random.Random(1), []
    for _ in range(200):
        with suppress(Complaint):
            results.append(read(reader, spoiled(sound, dice)))
    assert len(results) > 100
    return results


def assert_can_be_shipped(scenarios):
    read_acceptance(write_acceptance(Acceptance(scenarios=scenarios)).encode().decode())


def test_any_json_is_a_reading_or_a_complaint():
    sound = {"summary": "a", "kind": "api", "language": "python", "framework": "Flask", "storage": "file", "port": 81}
    sound |= {"files": ["app.py"], "packages": ["flask@3"], "start": "a", "secrets": ["API_KEY=x"], "services": ["a"]}
    sound |= {"sentences": {"1": "set-up"}, "outputs": {"1": "exact"}}
    spec = Spec.parse(f"{TEXT}\n\n$ python app.py\n1")
    for reading in results_of(SpecReader(None, spec), sound):
        assert set(reading.files) <= {"app.py"} and reading.port in (81, None)
        assert "\0" not in "".join(reading.variables.values()) and spec.with_reading(reading).model_dump_json()


@pytest.mark.parametrize("kind", ["api", "command", "library"])
def test_any_json_is_an_interface_whose_scenarios_can_be_derived(kind):
    routes = ["POST /u sign up", "POST /in log in", "POST /a create", "GET /a list", "GET /a/{key} read"]
    routes += ["PUT /a/{key} change", "DELETE /a/{key} delete", "POST /a/{key}/b create"]
    rest = {"body": {"name": "x", "size": 1}, "status": 200, "needs_token": True, "name": "add", "example": "add 1"}
    entries = [dict(zip(("method", "path", "does"), it.split(" ", 2), strict=True)) | rest for it in routes]
    reader = InterfaceReader(None, spec_of(TEXT, kind=kind), is_new=True)
    for assumptions, interface in results_of(reader, {"assumptions": ["b"], "interface": entries}):
        spec = spec_of(TEXT, kind=kind, storage="file", assumptions=assumptions, interface=interface)
        assert spec.model_dump_json()
        assert all(it.checks for it in derived_scenarios(spec))


@pytest.mark.parametrize("kind", KINDS)
def test_any_json_is_scenarios_that_can_be_shipped_or_a_complaint(kind):
    steps = [
        {"request": "POST /a", "send": {"a": [1]}, "status": 201, "expect": {"a": 1}, "keep": {"a": "id"}},
        {"arguments": ["1"], "files": {"a/b": ["c"]}, "stdin": ["d"], "prints": ["e"], "contains": ["f"]},
        {"call": "f(1)", "returns": [2]},
        {"fill": "a", "text": "b", "see": ["c"]},
    ]
    spec = spec_of(TEXT, kind=kind)
    sound = {"01": steps[:2], "02 POST": steps[2:], "3": steps[1:2]}
    for scenarios in results_of(ScenarioWriter(None, spec, spec.sentences), sound):
        assert_can_be_shipped(scenarios)
        assert "\\u0000" not in json.dumps(
            [[it.run, it.start, it.call, *it.files] for s in scenarios for it in s.checks]
        )


def test_any_json_is_findings_or_a_complaint():
    spec = spec_of(TEXT, kind="api")
    reviewer = Reviewer(SimpleNamespace(spec=spec), {"app.py": ""}, spec.sentences)
    finding = {"evidence": "a", "file": "b.py", "holds": False}
    for findings in results_of(reviewer, {"1": finding, "2": finding}):
        assert all(it.file == "app.py" and it.severity == "unverified" and it.model_dump_json() for it in findings)


def test_what_the_description_does_not_hold_is_dropped():
    said = {"kind": "api", "framework": "Django", "files": ["app.py", "data.json", "models.py"], "port": 5000}
    said |= {"packages": ["flask@9", "redis"], "start": "flask run", "secrets": ["API_KEY=x", "OTHER_KEY=y"]}
    reading = read(SpecReader(None, Spec.parse(TEXT)), said | {"services": ["any", "Redis"]})
    assert reading.services == ("Redis",)
    assert (reading.framework, reading.files, reading.port, reading.start) == ("", ("app.py",), None, "")
    assert (reading.packages, reading.variables) == ({"flask": ""}, {"API_KEY": "x"})
    assert len(Spec.parse(TEXT).with_reading(reading).behaviours) == 3  # since it passed them over


@pytest.mark.parametrize(("said", "start"), [("npm run build", ""), ("npm run build && npm start",) * 2])
def test_a_command_that_only_builds_is_no_start(said, start):
    spec = Spec.parse("Serve tides. Use npm run build and npm start.")
    assert read(SpecReader(None, spec), {"kind": "api", "start": said}).start == start


def test_a_sentence_with_a_route_is_no_mere_set_up():
    said = {"kind": "api", "sentences": {"01 Flask in": "set-up", "02 POST /a": "set-up", "03 GET": "chat"}}
    reading = read(SpecReader(None, Spec.parse(TEXT)), said)
    assert (reading.set_up, reading.asides) == ((1,), (3,))


def test_a_long_description_with_no_behaviour_is_read_once_more():
    reader = SpecReader(SimpleNamespace(), Spec.parse(" ".join(f"It has {n} legs." for n in range(6))))
    said = {"kind": "command", "sentences": dict.fromkeys(range(1, 7), "set-up")}
    with pytest.raises(Complaint, match="behaviour"):
        read(reader, said)
    assert len(reader.fallback().set_up) == 6  # where the second reading is of no use
    reader.complaints.append(Complaint("once"))
    assert len(read(reader, said).set_up) == 6


def test_a_scenario_ends_before_a_value_that_nothing_kept():
    spec, look = spec_of(TEXT, kind="api"), {"request": "GET /a/{{first}}", "status": 404}
    (scenario,) = read(ScenarioWriter(None, spec, spec.sentences), {"02": [{"request": "POST /a"}, look], "03": [look]})
    assert [step.request for step in scenario.checks] == ["POST /a"]


SHELVES = [
    {"name": "POST /a", "does": "create", "example": {"name": "x", "size": 1}},
    {"name": "GET /a", "does": "list"},
    {"name": "GET /a/{key}", "does": "read"},
    {"name": "POST /a/{key}/b", "does": "create", "example": {"text": "y"}},
    {"name": "GET /a/{key}/b", "does": "list"},
    {"name": "POST /a/{id}/c"},
]


def get(path, expect=None, status=200):
    return {"method": "GET", "path": path, "status": status, "expect": expect}


@pytest.mark.parametrize(
    ("steps", "sent"),
    [
        ([get("/a", [{"name": "q"}, {"size": 5}])], ["POST /a q 1", "POST /a xb 5", "GET /a"]),
        ([get("/a/{{first}}", {"name": "q"}), get("/a/{{first}}")], ["POST /a q 1", *["GET /a/{{first}}"] * 2]),
        ([get("/a/{key}")], ["POST /a x 1", "GET /a/{{key}}"]),
        ([get("/a/7"), get("/a/7", status=404)], ["POST /a x 1", *["GET /a/{{made1}}"] * 2]),
        ([get("/a/1/b?n=2", [{}])], ["POST /a x 1", "POST /a/{{made1}}/b y", "GET /a/{{made1}}/b?n=2"]),
        (
            [{"request": "POST /a", "send": {"name": "q"}}, get("/a/1"), get("/a", [{}])],
            ["POST /a q", "GET /a/1", "GET /a"],
        ),
        ([get("/a", []), get("/a/1", status=404)], ["GET /a", "GET /a/1"]),
        ([get("/a", [{"name": "Flask"}])], ["GET /a"]),
    ],
    ids=["a list", "a name", "a parameter", "a made-up id", "nested", "made already", "nothing is expected", "stated"],
)
def test_records_that_a_scenario_takes_for_granted_are_made_first(steps, sent):
    spec = spec_of(TEXT, kind="api", interface=SHELVES)
    (scenario,) = read(ScenarioWriter(None, spec, spec.sentences), {"02": steps})
    assert [" ".join([it.request, *map(str, (it.send or {}).values())]) for it in scenario.checks] == sent


def post(path, status=201, **fields):
    return {"method": "POST", "path": path, "send": {"name": "north"}, "status": status} | fields


@pytest.mark.parametrize(
    ("later", "sent"),
    [
        ([get("/a/{{it}}")], ["POST /a north", "GET /a/{{it}}"]),
        ([get("/a/north")], ["POST /a north", "GET /a/north"]),
        ([get("/a/north", status=404)], ["GET /a/north"]),
        ([get("/a", [])], ["GET /a"]),
        ([post("/a/north/c", 200)], ["POST /a north", "POST /a/{{id1}}/c north"]),
        ([post("/a", 409)], ["POST /a north"] * 2),
        ([post("/a"), post("/a", 409)], ["POST /a north"] * 2),
        ([post("/a", expect={"id": 2})], ["POST /a north"] * 2),
        ([post("/a", expect={"id": 1})], ["POST /a north"]),
        ([post("/a", expect={"id": 100})], ["POST /a north"]),
    ],
    ids=["kept", "sent", "absent", "empty", "no id", "conflict", "set-up conflict", "next id", "first id", "other id"],
)
def test_each_scenario_starts_with_no_data_and_borrows_what_it_needs(later, sent):
    spec, earlier = spec_of(TEXT, kind="api", interface=SHELVES), [post("/a", keep={"it": "id"}), get("/a")]
    _, scenario = read(ScenarioWriter(None, spec, spec.sentences), {"02": earlier, "03": later})
    assert [" ".join([it.request, *(it.send or {}).values()]) for it in scenario.checks] == sent
    assert scenario.fresh


@pytest.mark.parametrize(
    ("middle", "sent"),
    [
        ([get("/a", [])], ["GET /a"]),
        ([get("/a", [{}]), get("/a/1/b", [])], ["POST /a", "GET /a", "GET /a/1/b"]),
        ([get("/a?size=9", [])], ["POST /a", "POST /a/1/b", "GET /a?size=9"]),
    ],
    ids=["from the start", "from the middle", "filtered"],
)
def test_lists_that_go_on_from_each_other_store_nothing_where_an_empty_list_is_expected(middle, sent):
    spec = spec_of(TEXT, kind="api", interface=SHELVES)
    lists = {"01": [post("/a"), post("/a/1/b")], "02": middle, "03": [post("/a", expect={"id": 2})]}
    _, *later = read(ScenarioWriter(None, spec, spec.sentences), lists)
    assert [[step.request for step in it.checks] for it in later] == [sent, ["POST /a", "POST /a/1/b", "POST /a"]]


def test_a_list_that_the_tester_has_emptied_keeps_its_story():
    spec = spec_of(TEXT, kind="api", interface=SHELVES)
    emptying = [{"request": "DELETE /a/1", "status": 204}, get("/a", [])]
    lists = {"01": [post("/a")], "02": emptying, "03": [post("/a", expect={"id": 2})]}
    _, emptied, _ = read(ScenarioWriter(None, spec, spec.sentences), lists)
    assert [it.request for it in emptied.checks] == ["POST /a", "DELETE /a/1", "GET /a"]


@pytest.mark.parametrize(
    ("step", "expected"),
    [
        (post("/a", 400, expect={"error": "Name is too long"}), {"keys": ["error"]}),
        (post("/a", 400, expect={"error": {"why": "No"}, "detail": "No"}), {"keys": ["error"]}),
        (post("/a", 400, expect={"error": "No room in north"}), {"holds": [{"error": "No room in north"}]}),
        (post("/a", expect={"id": {"exists": True}, "$all": 1, "north": 2}), {"keys": ["id"], "holds": [{"north": 2}]}),
        (post("/a", expect={"body": {"name": "north"}}), {"holds": [{"name": "north"}]}),
        (post("/a", 400, contains=["Bad"], logs=["400 Bad Request"]), {}),
        (post("/a", logs=["POST /a 201"], contains=["NORTH-1"]), {"logs": ["POST /a 201"], "contains": ["NORTH-1"]}),
        (post("/a", answer_headers={"Content-Type": "text/xml", "X-Rooms": "many"}), {}),
        (post("/a", answer_headers={"Location": "/a/1"}), {"answer_headers": {"Location": "/a/1"}}),
        ({"arguments": ["east"], "prints": ["Full up"], "exit_code": 1}, {}),
        ({"arguments": ["east"], "prints": ["No room in east"], "exit_code": 1}, {"output": "No room in east"}),
    ],
)
def test_the_testers_own_fields_and_wording_are_not_expected(step, expected):
    spec = spec_of('Its body has rooms. The error is "No room in NAME".', kind="api")
    given = read(ScenarioWriter(None, spec, spec.sentences), {"02": [step]})[0].checks[0].given
    assert {key: given[key] for key in given.keys() - {"request", "send", "status", "run", "exit_code"}} == expected


@pytest.mark.parametrize(
    ("step", "borrows"),
    [
        ({"arguments": ["take", "tea", "1"], "prints": ["tea: 1"]}, True),
        ({"arguments": ["list"], "contains": ["tea"]}, True),
        ({"arguments": ["put", "tea", "1"], "prints": ["tea: 1"]}, False),
        ({"arguments": ["list"], "lacks": ["tea"]}, False),
        ({"arguments": ["take", "tea", "1"], "contains": ["tea"], "exit_code": 1}, False),
    ],
)
def test_a_command_that_is_to_print_what_an_earlier_list_stored_stores_it_first(step, borrows):
    spec, earlier = spec_of(TEXT, kind="command", storage="file"), [{"arguments": ["put", "tea", "2"]}]
    _, scenario = read(ScenarioWriter(None, spec, spec.sentences), {"02": earlier, "03": [step]})
    assert [it.run for it in scenario.checks[:-1]] == ["{{program}} put tea 2"] * borrows


def test_the_name_of_a_type_stands_for_any_value():
    spec = spec_of(f"{TEXT} It has a size.", kind="api")
    steps = [get("/a/1", {"id": "string", "size": 2}), get("/a", [{"id": "number"}])]
    one, listed = read(ScenarioWriter(None, spec, spec.sentences), {"02": steps})[0].checks
    assert (one.holds, one.keys, listed.json_, listed.keys) == ([{"size": 2}], ["id"], [{}], ["id"])


@pytest.mark.parametrize(("said", "keys"), [("generated_id", ["id"]), ("T-2", []), ("north", []), (7, [])])
def test_an_id_that_is_only_a_word_stands_for_any_unless_it_was_sent(said, keys):
    spec = spec_of(TEXT, kind="api")
    (scenario,) = read(ScenarioWriter(None, spec, spec.sentences), {"02": [get("/a/north", {"id": said})]})
    assert scenario.checks[-1].keys == keys


@pytest.mark.parametrize(
    ("text", "said", "kind"),
    [
        ("It watches.", {"kind": "command", "watches": True}, "watcher"),
        ("It serves.", {"kind": "api", "watches": True}, "api"),
        ("In AWS SAM.", {"kind": "api", "framework": "AWS SAM"}, "sam"),
    ],
)
def test_the_kind_is_put_together_from_plain_questions(text, said, kind):
    assert read(SpecReader(None, Spec.parse(text)), said).kind == kind


def test_the_prompts_sample_is_no_route_of_the_project():
    copied = {"method": "GET", "path": "/buoys", "body": {"harbour": "Vigo", "depth": 12}}
    said = {"interface": [copied, {"method": "POST", "path": "/a"}]}
    _, (operation,) = read(InterfaceReader(None, spec_of(TEXT, kind="api"), is_new=True), said)
    assert operation.name == "POST /a"


def test_a_body_of_type_names_is_asked_for_again_and_kept_if_no_better_one_comes():
    reader = InterfaceReader(None, spec_of(TEXT, kind="api"), is_new=True)
    said = {"interface": [{"method": "POST", "path": "/a", "body": {"name": "string", "price": "number"}}]}
    with pytest.raises(Complaint, match='"price" holds the name of a type'):
        read(reader, said)
    reader.complaints.append("")
    assert read(reader, said) == reader.fallback() and reader.fallback()[1][0].example["price"] == "number"


def test_a_shell_command_of_the_testers_that_does_not_exist_raises_no_dispute():
    spec = spec_of(TEXT, kind="api")
    (step,) = read(ScenarioWriter(None, spec, spec.sentences), {"02": [{"run": "Open app.py"}]})[0].checks
    assert step.excused == [127]


def test_a_written_route_is_known_by_a_request_to_it():
    entry = {"method": "GET", "path": "/a/1", "does": "read"}
    _, (operation,) = read(InterfaceReader(None, spec_of(TEXT, kind="api"), is_new=False), {"interface": [entry]})
    assert operation.name == "GET /a/{key}"


@pytest.mark.parametrize("blank", ["<tool_id>", ":tool_id", "{tool_id}", "{{tool_id}}"])
def test_a_blank_stands_for_the_id_of_the_record_that_was_last_made_there(blank):
    spec, sent = spec_of("It lends tools.", kind="api"), {"toolId": blank, "note": "<b>", "user_id": "<user>"}
    steps = [post("/tools"), post("/tools"), post("/loans", send=sent), post(f"/loans/{blank}/return")]
    _, tool, loan, back = read(ScenarioWriter(None, spec, spec.sentences), {"01": steps})[0].checks
    assert ([*tool.keep], loan.send) == (["id2"], sent | {"toolId": "{{id2}}"})
    assert ([*loan.keep], back.request) == (["id3"], "POST /loans/{{id3}}/return")


@pytest.mark.parametrize(("printed", "run"), [("1 milk", ["add milk", "list"]), ("Added", ["list"]), ("No", ["list"])])
def test_a_scenario_that_begins_with_an_examples_output_follows_the_examples_before_it(printed, run):
    spec = spec_of(
        "It lists.\n\n$ python a.py add milk\nAdded\n$ python a.py list\n1 milk", kind="command", storage="file"
    )
    (scenario,) = read(
        ScenarioWriter(None, spec, spec.sentences), {"01": [{"arguments": ["list"], "prints": [printed]}]}
    )
    assert [it.run.removeprefix("{{program}} ") for it in scenario.checks] == run


@pytest.mark.parametrize(("status", "sent"), [(404, {"name": "north"}), (400, None)])
def test_a_request_for_what_is_absent_gets_the_body_that_it_lacks(status, sent):
    spec = spec_of(TEXT, kind="api", interface=(Operation(name="PUT /a/{key}", example={"name": "north"}),))
    step = {"method": "PUT", "path": "/a/2", "status": status}
    assert read(ScenarioWriter(None, spec, spec.sentences), {"02": [step]})[0].checks[0].send == sent


@pytest.mark.parametrize(("said", "expected"), [("Watching in...", []), ("Ready for in", ["Ready for in"])])
def test_a_watcher_need_not_greet_in_the_testers_own_words(said, expected):
    spec = spec_of('It watches a folder. At the start it prints "Ready for FOLDER".', kind="watcher")
    steps = [{"start_with_arguments": ["in"], "before_any_new_file": [said]}, {"write": "in/a", "lines": ["x"]}]
    assert read(ScenarioWriter(None, spec, spec.sentences), {"02": steps})[0].checks[0].contains == expected


def test_a_watchers_made_up_absolute_path_lies_in_its_own_folder():
    spec = spec_of(TEXT, kind="watcher")
    steps = [{"start_with_arguments": ["/path/to"]}, {"write": "/path/to/a.csv", "lines": ["x"], "contains": ["a"]}]
    start, write = read(ScenarioWriter(None, spec, spec.sentences), {"02": steps})[0].checks
    assert (start.start, [*start.files, *write.files]) == ("{{program}} path/to", ["path/to/", "path/to/a.csv"])


def test_what_is_written_before_a_watcher_starts_is_already_there():
    spec = spec_of(TEXT, kind="watcher")
    steps = [{"write": "in/old.csv", "lines": ["x"]}, {"start_with_arguments": ["in"], "before_any_new_file": ["old"]}]
    (start,) = read(ScenarioWriter(None, spec, spec.sentences), {"02": steps})[0].checks
    assert (start.start, start.files, start.contains) == ("{{program}} in", {"in/": "", "in/old.csv": "x\n"}, ["old"])


def test_no_scenario_passes_because_its_watcher_was_never_started():
    spec, write = spec_of(TEXT, kind="watcher"), {"write": "in/a.txt", "lines": ["x"], "lacks": ["a.txt"]}
    said = {"01": [write], "02": [{"start_with_arguments": ["in"]}, write], "03": [write]}
    second, third = read(ScenarioWriter(None, spec, spec.sentences), said)
    assert (second.name, third.name, third.checks) == ("sentence 2", "sentence 3", second.checks)


@pytest.mark.parametrize("first", [[], ["add"]], ids=["apart", "said twice"])
def test_nothing_is_assumed_of_a_description_that_says_enough(first):
    reader = InterfaceReader(None, spec_of(TEXT, kind="command"), is_new=True)
    entry = {"subcommand": "add", "arguments": [*first, "NAME"], "sample_values": [*first, "green tea"]}
    assumptions, (operation,) = read(reader, {"interface": [entry], "is_vague": False, "assumptions": ["It is 7."]})
    assert (assumptions, operation.name, operation.example) == ((), "add NAME", "{{program}} add 'green tea'")


@pytest.mark.parametrize(
    ("step", "files"),
    [
        ({"arguments": ["in.csv"]}, {"in.csv": "a,1\n"}),
        ({"arguments": ["python sum.py in.csv"]}, {"in.csv": "a,1\n"}),
        ({"arguments": ["python3 -m sum in.csv"]}, {"in.csv": "a,1\n"}),
        ({"arguments": ["in.csv"], "files": {"in.csv": ["b,2"]}}, {"in.csv": "b,2\n"}),
        ({"arguments": ["in.csv"], "exit_code": 1}, {}),
    ],
)
def test_an_input_file_of_the_examples_is_there_for_the_tester(step, files):
    spec = spec_of("It adds a column up.\n\n$ cat in.csv\na,1\n$ python sum.py in.csv\n1", kind="command")
    (taken,) = read(ScenarioWriter(None, spec, spec.sentences), {"01": [step]})[0].checks
    assert (taken.run, taken.files) == ("{{program}} in.csv", files)


def test_an_argument_may_come_twice():
    reader = InterfaceReader(None, spec_of(TEXT, kind="command"), is_new=True)
    assert read(reader, {"interface": [{"arguments": ["-a", "N", "-b", "N"]}]})[1][0].name == "-a N -b N"


def test_what_a_route_answers_is_assumed_only_of_a_brief_description():
    entry = {"method": "GET", "path": "/up", "does": "other", "status": 200, "answer": {"up": True}}
    brief, full = (InterfaceReader(None, spec_of(it, kind="api"), is_new=True) for it in ("A server with /up", TEXT))
    assert read(brief, {"interface": [entry]})[0] == ('GET /up -> 200 {"up":true}',)
    assert read(full, {"interface": [entry]})[0] == ()


def test_the_lists_that_a_cut_reply_finished_are_kept():
    spec, steps = spec_of(TEXT, kind="api"), [{"request": "GET /a/1", "status": 404}] * 2
    cut = Reply(json.dumps({"02": steps, "03": steps})[:-9], "length")
    assert [it.quote for it in ScenarioWriter(None, spec, spec.sentences).accept(cut)] == ["POST /a adds one."]


@pytest.mark.parametrize(
    ("text", "may_serve"),
    [
        ("$ python main.py 3 4\n12", False),
        ("$ python main.py\nListening", True),
        ("GET /a\n\n$ python a.py 80\nUp", True),
    ],
)
def test_a_program_that_is_shown_answering_its_arguments_is_no_server(text, may_serve):
    schema = SpecReader(SimpleNamespace(), Spec.parse(text)).prompt().schema
    assert ("api" in schema["properties"]["kind"]["enum"]) == may_serve == ("watches" in schema["properties"])


def test_a_named_file_that_the_reading_leaves_out_is_asked_about_once():
    spec = Spec.parse("In node.js, with chart.js: lib/tides.js works them out, and main.js shows them, as old.py did.")
    reader = SpecReader(SimpleNamespace(), spec)
    fields = {"kind": "command", "files": ["lib/tides.js"], "packages": ["chart.js"]}
    with pytest.raises(Complaint, match=r"leaves out main\.js;") as complaint:
        read(reader, fields)
    assert len(read(reader, fields | {"files": ["lib/tides.js", "main.js"]}).files) == 2
    reader.complaints.append(str(complaint.value))
    assert read(reader, fields).files == ("lib/tides.js",)
