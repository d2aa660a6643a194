"""The user's registry, proxy and certificate settings, which only the fetch phase is given."""

import configparser
import os
import re
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

_GO = r"GO(PROXY|SUMDB|NOSUMDB|NOPROXY|PRIVATE|INSECURE)"
_PASSED = re.compile(
    rf"""(HTTPS?|ALL|NO)_PROXY | SSL_(CERT_FILE|CERT_DIR|CLIENT_CERT) | (REQUESTS|CURL)_CA_BUNDLE
    | NODE_(EXTRA_CA_CERTS|USE_SYSTEM_CA) | GIT_SSL_CAINFO | {_GO}
    | NPM_CONFIG_(REGISTRY|@.*|//.*|_AUTH.*|(HTTPS[-_]|NO)?PROXY|CA|CAFILE|CERT|KEY|STRICT[-_]SSL|FETCH.*|GLOBALCONFIG)
    | UV_(INDEX.*|DEFAULT_INDEX|EXTRA_INDEX_URL|FIND_LINKS|NATIVE_TLS|SYSTEM_CERTS|INSECURE_HOST|HTTP_.*|OFFLINE)
    | PIP_((EXTRA_)?INDEX_URL|NO_INDEX|FIND_LINKS|PROXY|(CLIENT_)?CERT|TRUSTED_HOST|(DEFAULT_)?TIMEOUT)""",
    re.IGNORECASE | re.VERBOSE,
)
_LOCAL_PATH = re.compile(r"""(?:^|(?<=[\s="',])|(?<=file://))/(?!/)[^\s"',|]+""")
_NPM_FILE = re.compile(r"""^[^#;\n]*(?:cafile|certfile|keyfile)\s*=\s*["']?([^"'\n]+)""", re.MULTILINE)
_UV_SOURCE = re.compile(r"^\s*(?:url|(?:extra-)?index-url|find-links)\s*=\s*(\[[^\]]*\]|.*)", re.MULTILINE)
_UV_OWN_INDEX = re.compile(r"^\s*(index-url\s*=|default\s*=\s*true)", re.MULTILINE)


def user_settings(environ: Mapping[str, str], home: Path) -> tuple[dict[str, str], list[Path]]:
    """The variables to set, and the files that they name. Files stay in place, so no copy is left for project code."""
    config = Path(environ.get("XDG_CONFIG_HOME") or home / ".config")
    support = home / "Library/Application Support"
    go_file = _first(environ.get("GOENV"), config / "go/env", support / "go/env")
    npmrc = _first(environ.get("NPM_CONFIG_USERCONFIG"), environ.get("npm_config_userconfig"), home / ".npmrc")
    uv_file = _first(environ.get("UV_CONFIG_FILE"), config / "uv/uv.toml", "/etc/uv/uv.toml")
    pip_file = _first(
        environ.get("PIP_CONFIG_FILE"),
        support / "pip/pip.conf",
        config / "pip/pip.conf",
        home / ".pip/pip.conf",
        "/etc/pip.conf",
    )

    env = {match[1]: match[3] for match in re.finditer(rf"^({_GO})=(.*)$", _read(go_file), re.MULTILINE)}
    env |= {name: value for name, value in environ.items() if _PASSED.fullmatch(name)}
    # uv does not read pip's settings, but whoever has told pip of a mirror needs it for uv too.
    pip = _pip_options(pip_file)
    uv_has_index = env.keys() & {"UV_INDEX_URL", "UV_DEFAULT_INDEX"} or _UV_OWN_INDEX.search(_read(uv_file))
    if (index := env.get("PIP_INDEX_URL") or pip.get("index-url")) and not uv_has_index:
        env["UV_DEFAULT_INDEX"] = index
    if certificate := env.get("PIP_CERT") or pip.get("cert"):
        env.setdefault("SSL_CERT_FILE", certificate)
    if (proxy := env.get("PIP_PROXY") or pip.get("proxy")) and "https_proxy" not in env:
        env.setdefault("HTTPS_PROXY", proxy)

    pointers = {
        "NPM_CONFIG_USERCONFIG": npmrc,
        "UV_CONFIG_FILE": uv_file,
        "PIP_CONFIG_FILE": pip_file,
        "NETRC": _first(environ.get("NETRC"), home / ".netrc"),
    }
    env |= {name: str(file) for name, file in pointers.items() if file}
    sources = [*env.values(), *_NPM_FILE.findall(_read(npmrc)), *_UV_SOURCE.findall(_read(uv_file))]
    sources += [pip.get(name, "") for name in ("extra-index-url", "find-links", "client-cert")]
    # A value is one path, which may hold spaces, or a list of paths and addresses.
    named = [name for source in sources for name in (source.strip(), *_LOCAL_PATH.findall(source))]
    files = [Path(name) for name in dict.fromkeys(named) if name.startswith("/") and os.access(name, os.R_OK)]

    env.setdefault("NPM_CONFIG_USERCONFIG", os.devnull)
    env |= {name: environ[name] for name in re.findall(r"\$\{(\w+)\??\}", _read(npmrc)) if name in environ}
    return {name: value for name, value in env.items() if name not in ("HOME", "PATH", "TMPDIR")}, files


def _first(*candidates: str | Path | None) -> Path | None:
    return next((Path(name).absolute() for name in candidates if name and os.access(name, os.R_OK)), None)


def _read(file: Path | None) -> str:
    return file.read_text(encoding="utf-8", errors="replace") if file and file.is_file() else ""


def _pip_options(file: Path | None) -> dict[str, str]:
    parser = configparser.RawConfigParser(strict=False)
    with suppress(configparser.Error):
        parser.read_string(_read(file))
    sections = [name for name in ("global", "install") if parser.has_section(name)]
    return {name.replace("_", "-"): value for section in sections for name, value in parser.items(section)}
