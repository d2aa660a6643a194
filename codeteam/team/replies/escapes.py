"""Code that a model escaped for HTML or for JSON, told from code that means its entities and its backslashes."""

import html
import re
from contextlib import suppress

from pygments.lexers import TextLexer, get_lexer_for_filename  # type: ignore[import-untyped]
from pygments.token import Comment, Other, String  # type: ignore[import-untyped]
from pygments.util import ClassNotFound  # type: ignore[import-untyped]

from codeteam.check import syntax_problem
from codeteam.spec.languages import language_of

_ENTITY = re.compile(r"&(lt|gt|amp|quot|apos|#39|#x27);")
_SCRIPT = re.compile(r"(<script(?: type=.module.)?>)(.*?)(?=</script>)", re.S)
_JSX_TEXT = re.compile(r"(?<!=)>[^<>{}]*(?=[<{])|\}[^<>{}()\n]*(?=[<{])")
_JSON_ESCAPE = re.compile(r'\\(["\\/nrt])')


def without_entities(code: str, path: str) -> str:
    if not _ENTITY.search(code) or path.endswith((".md", ".txt")):
        return code
    is_all_escaped = not re.search("[<>&]", _ENTITY.sub("", code))
    stray = _stray_entities(code, path) if language_of(path) else set()
    if is_all_escaped and (stray or re.match(r"[\s{\[]*&(?:lt|quot);", code)):  # its strings as well, then
        return _ENTITY.sub(lambda it: html.unescape(it[0]), code)
    if path.endswith((".html", ".htm")):
        return _SCRIPT.sub(lambda it: it[1] + without_entities(it[2], "script.js"), code)
    mended = _ENTITY.sub(lambda it: html.unescape(it[0]) if it.start() in stray else it[0], code)
    return code if syntax_problem(path, mended) and not syntax_problem(path, code) else mended


def without_second_escaping(code: str, path: str) -> str:
    """A tool call's argument that was escaped twice is one line, with backslashes outside its strings."""
    if "\n" in code.strip() or "\\n" not in code:
        return code
    code_alone = code[1:-1] if re.fullmatch(r'"(?:[^"\\]|\\.)*"', code) else code
    strings = _places_of(code_alone, path, [String])
    if all(it.start() in strings for it in _JSON_ESCAPE.finditer(code_alone)):
        return code
    return _JSON_ESCAPE.sub(lambda it: {"n": "\n", "r": "", "t": "\t"}.get(it[1], it[1]), code_alone)


def _stray_entities(code: str, path: str) -> set[int]:
    """Where those begin that stand for an operator or a quote."""
    text = _places_of(code, path, [String, Comment.Single, Comment.Multiline, Other])
    if language_of(path) in ("javascript", "typescript") and re.search(r"</|/>", code):
        text.update(at for it in _JSX_TEXT.finditer(code) for at in range(*it.span()))
    names = set(re.findall(r"(?<![&;-])\b(?:lt|gt|amp|quot)\b", code))  # in C, `&amp;` may be an address
    return {it.start() for it in _ENTITY.finditer(code) if it.start() not in text and it[1] not in names}


def _places_of(code: str, path: str, kinds: list[tuple[str, ...]]) -> set[int]:
    """The characters in tokens of these kinds. A lexer, unlike a parser, also reads what is broken or only a part."""
    lexer = TextLexer()
    with suppress(ClassNotFound):
        lexer = get_lexer_for_filename(path)
    tokens = lexer.get_tokens_unprocessed(code + "\n")
    spans = (range(at, at + len(text)) for at, kind, text in tokens if any(kind in it for it in kinds))
    return {at for span in spans for at in span}
