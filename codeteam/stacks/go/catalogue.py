"""The standard library, and the modules that are safe to add on a model's word."""

import re

STANDARD_ROOTS = frozenset(
    """archive bufio bytes cmp compress container context crypto database debug embed encoding errors expvar flag fmt
    go hash html image index io iter log maps math mime net os path plugin reflect regexp runtime slices sort strconv
    strings structs sync syscall testing text time unicode unique unsafe weak C""".split()  # noqa: SIM905
)
_COMMON = """archive/tar archive/zip bufio bytes cmp compress/gzip container/heap container/list context crypto/hmac
    crypto/md5 crypto/sha1 crypto/sha256 crypto/sha512 crypto/subtle crypto/tls database/sql embed encoding/base64
    encoding/binary encoding/csv encoding/hex encoding/json encoding/xml errors flag fmt hash/crc32 hash/fnv html io
    io/fs io/ioutil log log/slog maps math math/big math/bits math/rand mime net net/http net/http/httptest
    net/http/httputil net/mail net/url os os/exec os/signal path path/filepath reflect regexp runtime slices sort
    strconv strings sync sync/atomic syscall testing text/tabwriter text/template time unicode unicode/utf8"""
_BY_NAME = {path.rpartition("/")[2]: path for path in _COMMON.split()}
# Names that are as likely to be a variable that was never declared.
_ONLY_MEMBERS = {"list": {"New", "List", "Element"}, "heap": {"Init", "Push", "Pop", "Fix", "Remove", "Interface"}}

# Versions that build with Go 1.22, and that small models have seen.
VERSIONS = {
    "github.com/gin-gonic/gin": "v1.10.0",
    "github.com/go-chi/chi/v5": "v5.1.0",
    "github.com/gofiber/fiber/v2": "v2.52.5",
    "github.com/golang-jwt/jwt/v5": "v5.2.1",
    "github.com/google/uuid": "v1.6.0",
    "github.com/gorilla/mux": "v1.8.1",
    "github.com/gorilla/websocket": "v1.5.3",
    "github.com/joho/godotenv": "v1.5.1",
    "github.com/labstack/echo/v4": "v4.12.0",
    "github.com/lib/pq": "v1.10.9",
    "github.com/mattn/go-sqlite3": "v1.14.24",
    "github.com/pkg/errors": "v0.9.1",
    "github.com/rs/cors": "v1.11.1",
    "github.com/sirupsen/logrus": "v1.9.3",
    "github.com/spf13/cobra": "v1.8.1",
    "github.com/stretchr/testify": "v1.9.0",
    "golang.org/x/crypto": "v0.31.0",
    "golang.org/x/sync": "v0.10.0",
    "golang.org/x/text": "v0.21.0",
    "golang.org/x/time": "v0.8.0",
    "gopkg.in/yaml.v3": "v3.0.1",
    "gorm.io/gorm": "v1.25.12",
    "modernc.org/sqlite": "v1.34.1",
}


def is_standard(path: str) -> bool:
    return path.partition("/")[0] in STANDARD_ROOTS


def is_under(path: str, module: str) -> bool:
    return path == module or path.startswith(f"{module}/")


def usual_name(path: str) -> str:
    """What a package is called by convention, which the standard library always follows."""
    return re.sub(r"[/.]v\d+$", "", path).rpartition("/")[2].removeprefix("go-")


def standard_package(name: str, members: set[str], *, serves_http: bool = False) -> str | None:
    if not members <= _ONLY_MEMBERS.get(name, members) or not all(member[:1].isupper() for member in members):
        return None
    if name == "rand" and members & {"Reader", "Read", "Prime", "Text"}:
        return "crypto/rand"
    if name == "rand" and members & {"IntN", "N", "Int64N", "NewPCG"}:
        return "math/rand/v2"
    return "html/template" if name == "template" and serves_http else _BY_NAME.get(name)
