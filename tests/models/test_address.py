import pytest

from codeteam.errors import SetupError
from codeteam.models.address import given_address


@pytest.mark.parametrize(
    ("text", "address"),
    [
        ("studio", "http://studio:11434"),
        (' "studio:8000/" ', "http://studio:8000"),
        (":8000", "http://127.0.0.1:8000"),
        ("0.0.0.0", "http://127.0.0.1:11434"),
        ("[::1]:8000", "http://[::1]:8000"),
        ("http://studio:11434/v1/", "http://studio:11434"),
        ("https://studio/ollama/api", "https://studio/ollama"),
    ],
)
def test_every_spelling_becomes_one_url(text, address):
    assert given_address(text) == address


@pytest.mark.parametrize("text", ["ftp://studio", "studio:port", "studio:99999", "two words", "http://[", "a:b@studio"])
def test_what_is_no_address(text):
    with pytest.raises(SetupError, match="not an address"):
        given_address(text)


def test_the_setting_beats_ollama_host(monkeypatch):
    assert given_address(None) is None
    monkeypatch.setenv("OLLAMA_HOST", "inherited")
    assert (given_address(None), given_address("set")) == ("http://inherited:11434", "http://set:11434")
