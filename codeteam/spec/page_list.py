"""A page whose form adds entries to a list, which is the commonest kind."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from codeteam.spec.clauses import Clause
from codeteam.spec.page import PageUse
from codeteam.spec.page_words import CHECKBOX, EACH, labels_of, message_of
from codeteam.spec.text import affirms

_ADDS = r"appears?|adds?|added|aparecen?|añad\w+|agreg\w+"
_LIST = r"lists?|listed|tables?|rows?|listas?|listado|tablas?|filas?"
_REMOVES = r"delete[sd]?|remove[sd]?|elimina\w*|borra\w*|quita\w*"
_ALPHABETICAL = r"alphabetical\w*|alfab[eé]tic\w+"
_LASTS = r"localstorage|persist\w*|surviv\w+|(?:still there|sig[ua]\w+)(?: \w+){0,4} (?:reload|refresh|recarg)\w*"
_COUNTS = r"how many|count|number of|cu[aá]nt[oa]s|n[uú]mero de|contador"
_LEFT = r"left|remain\w*|pending|quedan|pendientes"
_ORDERED = rf"{_ALPHABETICAL}|sort\w*|order\w*|orden\w*|\w+est first|most \w+ first|primero"
_TOTALS = r"totals?|sum|average|suma|media"


@dataclass(frozen=True)
class PageList:
    """Each text is the sentence that says so, or is empty."""

    key: str  # the field whose text tells entries apart
    adding: str
    lasting: str
    ordering: str
    ticking: str  # of a checkbox in each row
    buttons: dict[str, str]  # those in each row, by label
    refusals: dict[str, str]  # by message
    summaries: list[str]  # counts and totals

    @property
    def remover(self) -> str:
        """The label of the button that takes its row away."""
        labels = [it for it in self.buttons if affirms(it, _REMOVES)]
        alone = (it for it, text in self.buttons.items() if len(labels_of(text)) == 1 and affirms(text, _REMOVES))
        return next(iter([*labels, *alone]), "")

    @property
    def is_alphabetical(self) -> bool:
        return affirms(self.ordering, _ALPHABETICAL)

    @property
    def counting_what_is_left(self) -> str:
        return next((it for it in self.summaries if self.ticking and affirms(it, _COUNTS) and affirms(it, _LEFT)), "")


def find_list(main: PageUse, clauses: Sequence[Clause]) -> PageList | None:
    prose, sentences = " ".join(it.text for it in clauses), [it.text for it in clauses if not it.names_route]
    if not (main.fields and affirms(prose, _LIST)):
        return None

    def sentence(*patterns: str) -> str:
        return next((it for it in sentences if all(affirms(it, pattern) for pattern in patterns)), "")

    chosen = rf"(?:choose|pick|select|elijo|selecciono)s?(?: \w+)? (?:{'|'.join(map(re.escape, main.fields))})"
    typed = [
        name
        for name in main.fields
        if not any(it.endswith(name.lower()) for it in re.findall(chosen, prose.lower(), re.I))
    ]
    key = next((name for name in typed if re.fullmatch(r"[^\W\d][\w ,.!?'-]*", main.fields[name])), None)
    # The sentence must be about this very form, or a search box would be expected to add to the list.
    form = "|".join(map(re.escape, [*main.buttons[:1], *main.fields]))
    if not key or not (adding := sentence(_ADDS, _LIST, form) or sentence("appears|aparece", form)):
        return None
    of_rows = [it for it in sentences if it == adding or affirms(it, EACH)]
    return PageList(
        key,
        adding,
        lasting=sentence(_LASTS),
        ordering=sentence(_ALPHABETICAL) or sentence(_ORDERED),
        ticking=sentence(CHECKBOX, EACH),
        buttons={
            label: text
            for text in of_rows
            for label in labels_of(text)
            if label not in (*main.buttons[:1], *main.fields) and affirms(text, "buttons?|bot[oó]n(?:es)?")
        },
        refusals={message: text for text in sentences if (message := message_of(text))},
        summaries=[it for it in sentences if it != adding and affirms(it, f"{_COUNTS}|{_TOTALS}")],
    )
