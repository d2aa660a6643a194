import pytest
from main import main


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_an_added_hive_is_listed(capsys):
    main(["add", "North", "10"])
    main(["list"])
    assert capsys.readouterr().out == "Added North\nNorth: 10 frames\n"


def test_a_name_is_used_once():
    main(["add", "North", "10"])
    with pytest.raises(SystemExit, match="already exists"):
        main(["add", "North", "8"])
