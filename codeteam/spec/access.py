"""Who may use an API: accounts with a token, or one key for everybody."""

import re
from collections.abc import Sequence

from codeteam.spec.application import ACCOUNT_KINDS, Access, Application, Operation
from codeteam.spec.clauses import Clause, unaccented
from codeteam.spec.secrets import SECRET_NAME, SUPPLIED_SECRET

_SIGNS_UP = re.compile(r"regist|sign.?up|\balta\b", re.I)
_LOGS_IN = re.compile(r"log.?in|sign.?in|tokens?$|se[s]+ion|auth$|entrar|acce[ds]", re.I)
_LOGS_OUT = re.compile(r"(?:log|sign).?out|/salir$", re.I)
_USERS = re.compile(r"/(?:users|accounts|usuarios|cuentas)$")
PASSWORD = re.compile(r"pass(?:word|wd|phrase)|contrasena|^clave$", re.I)
_CREDENTIAL = re.compile(
    r"\b(?:tokens?|jwt|bearer|authenticat\w+|authori[sz]\w+|logged.in|signed.in|autentica\w+|autoriza\w+|sesion"
    r"|api.?key|key|clave)\b",
    re.I,
)
_OPEN = re.compile(
    r"\b(?:public\w*|anyone|anybody|everyone|cualquiera|open to|except|salvo|excepto|(?:needs?|requires?) no"
    r"|(?:not|n't) (?:need|require)|no (?:necesita|requiere|hace falta|token|auth\w*|key)\w*)\b",
    re.I,
)
_EVERY = re.compile(r"\b(?:all|every\w*|any|these|other|rest|tod[oa]s?|cada|demas|est[oa]s|resto)\b", re.I)
_OWNER = re.compile(
    r"\b(?:(?:an)?other (?:user|people|person)|only mine|someone else|somebody else|(?:their|his|her|your|its) own"
    r"|only (?:the|its) (?:owner|author|creator)|otros? usuarios?|otra persona|ajen[oa]s?|propi[oa]s?"
    r"|solo (?:el|su) (?:dueno|autor))",
    re.I,
)
_SEES = re.compile(r"\b(?:sees?|shows?|read|list|view|access|visible|ve[rn]?|leer|listar|acced)\w*", re.I)
_CHANGES = re.compile(r"\b(?:chang|edit|updat|delet|modif|remov|touch|access|cambi|borr|elimin|toc|acced)\w*", re.I)
_WRITES = re.compile(r"\b(?:POST|PUT|PATCH|DELETE)\b|(?i:\b(?:writ|chang|modif|creat|delet|escri|cambi))")
_IS_A_SIGNAL = re.compile(r"/(?:health\w*|ping|status|version|salud|estado|docs)?$")
_HEADER = re.compile(r"\bX-[a-z-]*(?:key|token|auth|secret|clave)[a-z-]*", re.I)


def mark_accounts(operations: Sequence[Operation], clauses: Sequence[Clause]) -> None:
    """Gives the routes that make an account and open it their kinds."""
    if not any(PASSWORD.search(unaccented(clause.text)) for clause in clauses):
        return
    posts = [it for it in operations if it.method == "POST" and not it.parameters]
    sign_up = next((it for it in posts if _SIGNS_UP.search(it.path) or _USERS.search(it.path)), None)
    log_in = next(
        (it for it in posts if it is not sign_up and _LOGS_IN.search(it.path) and not _LOGS_OUT.search(it.path)), None
    )
    if sign_up and log_in:
        sign_up.kind, log_in.kind = "sign_up", "log_in"
        for leaving in (it for it in posts if _LOGS_OUT.search(it.path)):
            leaving.kind = "log_out"


def read_access(application: Application, clauses: Sequence[Clause]) -> Access | None:
    """None where requests need nothing that a scenario could send."""
    guarding = [it for it in clauses if _CREDENTIAL.search(unaccented(it.words))]
    text = " ".join(clause.text for clause in guarding)
    header, scheme = _HEADER.search(text), re.search(r"Authorization: ([A-Z][a-z]+ )", text)
    access = Access(header=header[0], scheme="") if header else Access(scheme=scheme[1] if scheme else "Bearer ")
    if not application.operation("log_in", ""):
        named = re.search(SECRET_NAME, " ".join(clause.text for clause in clauses))
        quoted = re.search(r"(?:key|clave|token|bearer)\b[^.\"{]{0,30}\"(?!X-)([\w.-]+)\"", text, re.I)
        if not (named or quoted) or not (header or scheme or re.search("bearer", text, re.I)):
            return None
        access.key = quoted[1] if quoted and not (named and named[0] == quoted[1]) else SUPPLIED_SECRET
    accounts = {it.name for it in application.operations if it.kind in ACCOUNT_KINDS}
    guarding = [it for it in guarding if not it.routes or not set(it.routes) <= accounts]
    refusing = next((it for it in guarding if set(it.errors) & {401, 403}), next(iter(guarding), None))
    if refusing:
        access.quote, access.statuses = refusing.text, sorted(set(refusing.errors) & {401, 403})
    has_open_part = any(_OPEN.search(unaccented(it.words)) for it in clauses)
    guarded = {
        name
        for clause in guarding
        if not _OPEN.search(unaccented(clause.words))
        for name in _guarded_by(clause, clauses, application, has_open_part)
    }
    if access.statuses and not guarded and not has_open_part:  # it must hold for something, so at least for writing
        guarded = {it.name for it in application.operations if it.record and it.method != "GET"}
    access.guarded = sorted(guarded - accounts)
    for clause in (it for it in clauses if _OWNER.search(unaccented(it.words)) and not access.key):
        words = unaccented(clause.words)
        access.owner_quote = f"{access.owner_quote} {clause.text}".strip()
        access.owner_statuses = sorted({*access.owner_statuses, *clause.errors} & {403, 404})
        access.hides |= bool(_SEES.search(words)) and not has_open_part
        access.locks |= bool(_CHANGES.search(words))
    return access


def _guarded_by(clause: Clause, clauses: Sequence[Clause], application: Application, has_open_part: bool) -> set[str]:
    """The routes that the clause names, those that it sums up or heads, or else all that touch a record."""
    paragraph = [it for it in clauses if it.paragraph == clause.paragraph]
    is_general = _EVERY.search(unaccented(clause.words))
    if has_open_part or not (is_general or (clause is paragraph[0] and not clause.routes)):
        return set(clause.routes) if clause.names_route else set()
    near = {route for it in paragraph for route in it.routes}
    operations = [it for it in application.operations if it.kind not in ACCOUNT_KINDS]
    covered = [it for it in operations if it.name in near] or [it for it in operations if it.record and is_general]
    if _WRITES.search(clause.words) and not _SEES.search(clause.words):
        methods = re.findall(r"POST|PUT|PATCH|DELETE", clause.words) or ["POST", "PUT", "PATCH", "DELETE"]
        covered = [it for it in covered if it.method in methods]
    return {it.name for it in covered if it.record or it.name in clause.routes or not _IS_A_SIGNAL.search(it.path)}


def speaks_of_access(clause: Clause) -> bool:
    words = unaccented(clause.words)
    return bool(set(clause.errors) & {401, 403} or _OWNER.search(words) or PASSWORD.search(words))
