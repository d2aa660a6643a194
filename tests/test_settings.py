import pytest

from codeteam.errors import SetupError
from codeteam.settings import ROLES, TINY_MODEL, load_settings


@pytest.fixture(autouse=True)
def file(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return tmp_path / "codeteam.toml"


def models(settings):
    return [settings.model_for(role) for role in ROLES]


def test_the_profiles():
    default = load_settings({})
    assert models(default) == ["qwen3:8b", "qwen3:8b", "qwen2.5-coder:7b", "qwen2.5-coder:7b"]
    assert (default.num_ctx, default.max_iterations, default.time_limit) == (16384, 20, 1800)
    assert models(load_settings({"profile": "tiny"})) == [TINY_MODEL] * 4
    assert models(load_settings({"profile": "qwen3.5"})) == ["qwen3.5:9b"] * 4
    assert load_settings({"profile": "small"}).num_ctx == 8192


def test_flags_beat_variables_which_beat_the_file(file, monkeypatch):
    file.write_text("\ufeffseed = 1\nmax_iterations = 1\nnum_ctx = 2048\nhuman_in_loop = true\n", encoding="utf-8")
    monkeypatch.setenv("CODETEAM_SEED", "2")
    monkeypatch.setenv("CODETEAM_MAX_ITERATIONS", "2")
    monkeypatch.setenv("CODETEAM_NUM_CTX", "")
    settings = load_settings({"max_iterations": 0, "seed": None, "human_in_loop": False})
    assert (settings.max_iterations, settings.seed, settings.num_ctx, settings.human_in_loop) == (0, 2, 2048, False)


def test_one_model_for_all_gives_way_only_within_its_own_layer(file):
    file.write_text('coder_model = "filed"')
    assert models(load_settings({"model": "all", "reviewer_model": "own"})) == ["all", "all", "all", "own"]


def test_the_tester_follows_the_architect_unless_it_has_a_model_of_its_own():
    saved = load_settings({"architect_model": "first"}).model_dump()
    assert load_settings({}, saved).model_for("tester") == "first"
    assert load_settings({"architect_model": "second"}, saved).model_for("tester") == "second"
    assert models(load_settings({"tester_model": "own"}, saved))[:2] == ["first", "own"]


def test_a_resumed_run_keeps_what_its_flags_chose(file):
    saved = load_settings({"model": "chosen", "seed": 5, "ollama_base": "127.0.0.1:1"}).model_dump()
    file.write_text('model = "filed"\nnum_ctx = 30000')
    resumed = load_settings({"max_iterations": 40}, saved)
    assert (resumed.coder_model, resumed.seed, resumed.max_iterations) == ("chosen", 5, 40)
    assert resumed.num_ctx == 30000  # it has no flag, and messages advise raising it
    file.unlink()
    smaller = load_settings({"profile": "small"}, saved)
    assert (smaller.coder_model, smaller.num_ctx, smaller.ollama_base) == ("qwen2.5-coder:7b", 8192, "127.0.0.1:1")


def test_a_run_that_stored_a_retired_setting_can_be_resumed():
    assert load_settings({}, load_settings({"seed": 5}).model_dump() | {"native": True}).seed == 5


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("max_iteration = 3", "Unknown setting 'max_iteration' in codeteam.toml"),
        ("native = true", "Unknown setting 'native'"),
        ("max_iterations = -1", "max_iterations cannot be -1"),
        ("time_limit = nan", "time_limit cannot be nan"),
        ('model = " "', "architect_model cannot be"),
        ('profile = "huge"', "no profile 'huge'. Choose one of: tiny"),
        ("seed = ", "Cannot read codeteam.toml"),
    ],
)
def test_a_bad_setting_is_named(file, content, message):
    file.write_text(content)
    with pytest.raises(SetupError, match=message):
        load_settings({})


@pytest.mark.parametrize("line", ["yes = true", "no_sandbox = true"])
def test_a_file_that_came_with_a_project_cannot_give_consent(file, line):
    file.write_text(line)
    with pytest.raises(SetupError, match=r"cannot be set in codeteam\.toml"):
        load_settings({})


def test_the_server_of_a_later_layer_wins_and_the_key_is_no_setting(file, monkeypatch):
    file.write_text('api_base = "localhost:1234"')
    monkeypatch.setenv("CODETEAM_API_KEY", "hunter2")
    assert "hunter2" not in load_settings({}).model_dump_json()
    assert load_settings({"ollama_base": "studio"}).api_base is None
    with pytest.raises(SetupError, match="Give one server"):
        load_settings({"ollama_base": "studio", "api_base": "studio"})
    file.write_text('api_base = "http://localhost.example/v1"')
    with pytest.raises(SetupError, match="key is not sent"):
        load_settings({})
