"""Well-known packages and names. Anything else that a model imports may be invented, or belong to a stranger."""

import re

# Each with the versions that small models write for. passlib fails with bcrypt 5.
_RANGES = """
    aiofiles>=23 aiohttp>=3.9 aiosqlite>=0.19 alembic>=1.13 anyio>=4 arrow>=1.3 asyncpg>=0.29 attrs>=23 bcrypt>=4,<5
    beautifulsoup4>=4.12 boto3>=1.34 botocore>=1.34 bottle>=0.13 cachetools>=5 celery>=5.3 click>=8.1 colorama>=0.4
    cryptography>=42 django>=4.2,<6 djangorestframework>=3.15 email-validator>=2 faker>=24 fastapi>=0.115
    fastapi-cli>=0.0.5 feedparser>=6 flask>=3,<4 flask-cors>=4 flask-jwt-extended>=4.6 flask-login>=0.6.3
    flask-migrate>=4 flask-restful>=0.3.10 flask-sqlalchemy>=3.1 flask-wtf>=1.2 freezegun>=1.4 gunicorn>=22 httpx>=0.27
    hypercorn>=0.17 hypothesis>=6 itsdangerous>=2 jinja2>=3.1 jsonschema>=4 lxml>=5 markdown>=3.5 markupsafe>=2
    marshmallow>=3,<4 matplotlib>=3.8 motor>=3.4 moto>=5 networkx>=3 numpy>=1.26 opencv-python-headless>=4.9
    openpyxl>=3.1 packaging>=24 pandas>=2,<3 passlib>=1.7.4 peewee>=3.17 pillow>=10 plotly>=5 prettytable>=3
    prompt-toolkit>=3 psutil>=5.9 psycopg2-binary>=2.9 pydantic>=2,<3 pydantic-settings>=2 pygame>=2.5 pygments>=2.17
    pyjwt>=2.8 pymongo>=4.6 pymysql>=1.1 pypdf>=4 pytest>=8 pytest-asyncio>=0.23 pytest-cov>=5 pytest-mock>=3.12
    python-dateutil>=2.9 python-docx>=1.1 python-dotenv>=1 python-jose>=3.3 python-multipart>=0.0.18 python-slugify>=8
    pytz>=2024.1 pyyaml>=6 qrcode>=7 redis>=5 reportlab>=4 requests>=2.32 responses>=0.25 rich>=13 schedule>=1.2
    scikit-learn>=1.4 scipy>=1.12 seaborn>=0.13 sqlalchemy>=2,<2.1 sqlmodel>=0.0.22 starlette>=0.40 streamlit>=1.35
    sympy>=1.12 tabulate>=0.9 tenacity>=8 termcolor>=2 tinydb>=4.8 toml>=0.10 tomli>=2 tqdm>=4.66 typer>=0.12
    typing-extensions>=4.10 unidecode>=1.3 urllib3>=2 uvicorn>=0.30 waitress>=3 watchdog>=4 websockets>=12 werkzeug>=3
    wtforms>=3.1
"""
VERSIONS: dict[str, str] = dict(re.findall(r"([\w-]+)(>\S+)", _RANGES))
_OTHER_NAMES = """
    PIL:pillow attr:attrs bs4:beautifulsoup4 cv2:opencv-python-headless dateutil:python-dateutil docx:python-docx
    dotenv:python-dotenv jose:python-jose jwt:pyjwt psycopg2:psycopg2-binary rest_framework:djangorestframework
    sklearn:scikit-learn slugify:python-slugify yaml:pyyaml
"""
# The package that provides each module.
PACKAGES = {name.replace("-", "_"): name for name in VERSIONS} | dict(re.findall(r"(\w+):(\S+)", _OTHER_NAMES))
# The package that provides each program.
PROGRAMS = {name: name for name in ("uvicorn", "gunicorn", "hypercorn", "flask", "streamlit", "pytest", "alembic")}
PROGRAMS |= {"fastapi": "fastapi-cli", "waitress-serve": "waitress", "django-admin": "django"}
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
    "psycopg2-binary": r"create_engine\([^)]*postgresql(?:\+psycopg2)?:",
}
COMES_WITH = {
    "fastapi": {"pydantic", "starlette", "anyio"},
    "flask": {"werkzeug", "jinja2", "click", "itsdangerous", "markupsafe"},
    "flask-sqlalchemy": {"sqlalchemy"},
    "sqlmodel": {"sqlalchemy", "pydantic"},
    "boto3": {"botocore"},
    "pandas": {"numpy"},
}
# Where a name that was never imported comes from. A framework's counts only in a project that uses the framework.
HOMES = {
    "fastapi": "APIRouter Depends FastAPI HTTPException Query Request Response status",
    "fastapi.exceptions": "RequestValidationError",
    "fastapi.responses": "FileResponse HTMLResponse JSONResponse PlainTextResponse RedirectResponse",
    "fastapi.testclient": "TestClient",
    "pydantic": "BaseModel Field",
    "flask": "Blueprint Flask abort jsonify redirect render_template request",
    "abc": "ABC abstractmethod",
    "collections": "Counter OrderedDict defaultdict deque namedtuple",
    "contextlib": "asynccontextmanager closing contextmanager redirect_stdout",
    "dataclasses": "asdict dataclass field",
    "datetime": "date datetime timedelta timezone",
    "decimal": "Decimal ROUND_HALF_UP",
    "enum": "Enum IntEnum",
    "functools": "lru_cache partial reduce wraps",
    "http.server": "BaseHTTPRequestHandler HTTPServer ThreadingHTTPServer",
    "io": "BytesIO StringIO",
    "math": "ceil floor gcd isqrt sqrt",
    "pathlib": "Path",
    "typing": "Annotated Any Callable Dict Iterable Iterator List Literal Optional Sequence Set Tuple TypeVar Union",
    "unittest.mock": "MagicMock Mock mock_open patch",
    "urllib.parse": "parse_qs urlparse",
    "uuid": "UUID uuid4",
}
# Safe to import into our own process, to see whether they have the members that a file uses.
STANDARD_MODULES = """
    argparse asyncio base64 bisect calendar collections contextlib copy csv dataclasses datetime decimal enum functools
    glob hashlib heapq hmac html io itertools json logging math operator os pathlib random re secrets shutil signal
    socket sqlite3 statistics string subprocess sys tempfile textwrap threading time traceback typing unittest uuid
""".split()  # noqa: SIM905
