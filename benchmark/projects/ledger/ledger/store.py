"""Keeps a book in a JSON file."""

import json

from .book import Book
from .values import LedgerError


def load(path):
    """A file that does not exist yet is an empty book."""
    if not path.exists():
        return Book()
    try:
        return Book.from_dict(json.loads(path.read_text(encoding="utf-8")))
    except (ValueError, KeyError, TypeError) as error:
        raise LedgerError(f"{path} is not a ledger file ({error})") from None


def save(book, path):
    # Written beside the file and then moved, so that a crash cannot leave half of it.
    draft = path.with_name(path.name + ".tmp")
    draft.write_text(json.dumps(book.to_dict(), indent=2, ensure_ascii=False) + "\n", encoding="utf-8")
    draft.replace(path)
