"""Well-known packages and names. Anything else that a model imports may be invented, or belong to a stranger."""

# The import name is the package's name too.
_SAME_NAME = """
    aiofiles aiohttp aiosqlite alembic anyio arrow asyncpg bcrypt boto3 botocore bottle cachetools celery click colorama
    cryptography django email_validator faker fastapi feedparser flask flask_cors flask_jwt_extended flask_login
    flask_migrate flask_restful flask_sqlalchemy flask_wtf freezegun gunicorn httpx hypothesis itsdangerous jinja2
    jsonschema lxml markdown markupsafe marshmallow matplotlib motor moto networkx numpy openpyxl packaging pandas
    passlib peewee plotly prettytable prompt_toolkit psutil pydantic pydantic_settings pygame pygments pymongo pymysql
    pypdf pytest pytest_asyncio pytest_cov pytest_mock pytz qrcode redis reportlab requests responses rich schedule
    scipy seaborn sqlalchemy sqlmodel starlette sympy tabulate tenacity termcolor tinydb toml tomli tqdm typer
    typing_extensions unidecode urllib3 uvicorn watchdog websockets werkzeug wtforms
"""
PACKAGES = {name: name.replace("_", "-") for name in _SAME_NAME.split()} | {
    "PIL": "pillow",
    "attr": "attrs",
    "bs4": "beautifulsoup4",
    "cv2": "opencv-python-headless",
    "dateutil": "python-dateutil",
    "docx": "python-docx",
    "dotenv": "python-dotenv",
    "jose": "python-jose",
    "jwt": "pyjwt",
    "psycopg2": "psycopg2-binary",
    "rest_framework": "djangorestframework",
    "sklearn": "scikit-learn",
    "slugify": "python-slugify",
    "yaml": "pyyaml",
}
# Small models write for these major versions.
VERSIONS = {
    "bcrypt": "<5",  # passlib fails with later ones
    "django": ">=4.2,<6",
    "flask": ">=3,<4",
    "marshmallow": ">=3,<4",
    "pandas": ">=2,<3",
    "pydantic": ">=2,<3",
    "sqlalchemy": ">=2,<2.1",
}
# Code that matches needs the package without importing it.
IMPLIED = {
    "uvicorn": r"\b(?:FastAPI|Starlette)\(",
    "httpx": r"(?:fastapi|starlette)\.testclient",
    "email-validator": r"\bEmailStr\b",
    "python-multipart": r"\b(?:UploadFile|OAuth2PasswordRequestForm)\b|= *Form\(",
    "jinja2": r"\bJinja2Templates\b",
    "pytest-asyncio": r"pytest\.mark\.asyncio",
    "pytest-mock": r"def test\w*\([^)]*\bmocker\b",
    "bcrypt": r"CryptContext\([^)]*bcrypt",
    "aiosqlite": r"sqlite\+aiosqlite",
}
# The words of a request that imply a package, and the packages that would serve.
SERVED_BY = {
    r"jwts?|json web tokens?": "pyjwt python-jose flask-jwt-extended",
    r"bcrypt|passwords?|contraseñas?": "bcrypt passlib argon2-cffi pwdlib",
    r"postgres(?:ql)?": "psycopg psycopg2-binary asyncpg",
    r"mysql|mariadb": "pymysql",
    r"mongo(?:db)?": "pymongo motor",
    r"sqlalchemy": "flask-sqlalchemy",
    r"cors": "flask-cors",
    r"\.env|dotenv": "python-dotenv pydantic-settings",
    r"ya?ml": "pyyaml",
    r"excel|xlsx": "openpyxl",
    r"pdfs?": "pypdf reportlab",
    r"images?|im[aá]gen(?:es)?|png|jpe?g": "pillow",
    r"plots?|charts?|gr[aá]fic[oa]s?": "matplotlib",
    r"scrap\w+|beautiful ?soup": "beautifulsoup4 lxml requests",
    r"rest framework|drf": "djangorestframework",
}
COMES_WITH = {
    "fastapi": {"pydantic", "starlette", "anyio"},
    "flask": {"werkzeug", "jinja2", "click", "itsdangerous", "markupsafe"},
    "flask-sqlalchemy": {"sqlalchemy"},
    "sqlmodel": {"sqlalchemy", "pydantic"},
    "boto3": {"botocore"},
    "pandas": {"numpy"},
}
# Words that name a package in a description, and mean nothing else.
UNMISTAKABLE = "fastapi flask django pytest sqlalchemy sqlmodel pydantic numpy pandas typer".split()  # noqa: SIM905

_STANDARD = {
    "abc": "ABC abstractmethod",
    "argparse": "ArgumentParser",
    "collections": "Counter OrderedDict defaultdict deque namedtuple",
    "contextlib": "asynccontextmanager contextmanager redirect_stdout",
    "dataclasses": "asdict dataclass field",
    "datetime": "date datetime timedelta timezone",
    "decimal": "Decimal ROUND_HALF_UP",
    "enum": "Enum IntEnum",
    "fractions": "Fraction",
    "functools": "lru_cache partial reduce wraps",
    "http": "HTTPStatus",
    "http.server": "BaseHTTPRequestHandler HTTPServer ThreadingHTTPServer",
    "io": "BytesIO StringIO",
    "itertools": "combinations groupby permutations",
    "math": "ceil floor gcd isqrt sqrt",
    "pathlib": "Path",
    "typing": "Annotated Any Callable Dict Iterable Iterator List Literal Optional Sequence Set Tuple TypeVar Union",
    "unittest.mock": "MagicMock Mock mock_open patch",
    "urllib.parse": "parse_qs urlparse",
    "uuid": "UUID uuid4",
}
_FRAMEWORKS = {
    "fastapi": {
        "fastapi": "APIRouter Depends FastAPI HTTPException Query Request Response status",
        "fastapi.responses": "JSONResponse",
        "fastapi.testclient": "TestClient",
        "pydantic": "BaseModel Field",
    },
    "flask": {"flask": "Blueprint Flask abort jsonify redirect render_template request"},
}
# Safe to import into our own process, to see whether they have the members that a file uses.
STANDARD_MODULES = """
    abc argparse ast asyncio base64 bisect calendar collections configparser contextlib copy csv dataclasses datetime
    decimal difflib enum fnmatch fractions functools glob gzip hashlib heapq hmac html io itertools json logging math
    operator os pathlib pickle platform pprint queue random re secrets shlex shutil signal socket sqlite3 statistics
    string struct subprocess sys tempfile textwrap threading time tomllib traceback typing unicodedata unittest uuid
    zipfile
""".split()  # noqa: SIM905


def home_of(name: str, framework: str | None = None) -> str | None:
    """The module to import a name from: one of the framework's, or else of the standard library."""
    table = _FRAMEWORKS[framework] if framework else _STANDARD
    return next((module for module, names in table.items() if name in names.split()), None)


def pinned(package: str) -> str:
    return package + VERSIONS.get(package, "")
