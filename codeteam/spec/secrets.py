"""Secrets that a project reads from variables. A check can make one up, unless an outside service must accept it."""

import re
from collections.abc import Iterable

SECRET_NAME = r"\b(?:[A-Z]+_)*(?:SECRET|KEY|TOKEN|PASSWORD)(?:_[A-Z]+)*\b(?<!^KEY)(?<![^_]KEY)(?<![^_]TOKEN)"
SUPPLIED_SECRET = "made-up-for-this-check-0123456789abcdef"

_HAS_VALUE = re.compile(r"default|defecto|falls? back|[\"=]", re.I)
_READ_WITH_NO_FALLBACK = re.compile(
    rf"(?:environ\[|environ\.get\(|getenv\(|process\.env[.\[])[\"']?({SECRET_NAME})[\"']?"
    r"(?![\"']?[\])]? *(?:,|\|\||\?\?|or\b))"
)


def secret_variables(prose: str, sources: Iterable[str]) -> dict[str, str]:
    """Not those with a value of their own, which the description's examples may count on."""
    sentences = re.split(r"(?<=[.;])\s", prose)
    named = {name: sentence for sentence in sentences for name in re.findall(SECRET_NAME, sentence)}
    read = [name for source in sources for name in _READ_WITH_NO_FALLBACK.findall(source)]
    return {name: SUPPLIED_SECRET for name in [*named, *read] if not _HAS_VALUE.search(named.get(name, ""))}
