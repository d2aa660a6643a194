import pytest
from main import main


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_an_added_hive_is_listed(capsys):
    main(["add", "North", "10"])
    main(["resize", "North", "12"])
    main(["list"])
    assert capsys.readouterr().out == "Added North\nResized North\nNorth: 12 frames\n"


def test_a_name_is_used_once(capsys):
    main(["add", "North", "10"])
    assert main(["add", "North", "8"]) == 1
    assert "already exists" in capsys.readouterr().out
