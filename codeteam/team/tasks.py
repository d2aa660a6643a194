"""A whole file for the coder to write."""

from typing import Literal

from pydantic import BaseModel


class Task(BaseModel):
    path: str
    # `repair` and `revise` show the model the file. `fresh` writes it again without, as does `challenge`, for a
    # project that passes its checks but none of the architect's own examples.
    mode: Literal["draft", "repair", "fresh", "challenge", "revise"] = "draft"
    note: str = ""  # what the reviewer or the user asked for
    rank: tuple[int, ...] = ()  # of the report that called for it
