from main import read_weight


def test_a_weight_is_read(tmp_path):
    (tmp_path / "scale").write_text("31.5\n")
    assert read_weight(tmp_path / "scale") == 31.5


def test_a_bad_reading_is_reported(tmp_path, capsys):
    (tmp_path / "scale").write_text("heavy\n")
    assert read_weight(tmp_path / "scale") is None
    assert capsys.readouterr().err.startswith("error:")
