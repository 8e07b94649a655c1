"""Django settings. Operators configure them by environment variables: see docs/operating.md."""

import os
import re
from importlib.util import find_spec
from pathlib import Path

from django.utils.csp import CSP
from django.utils.functional import SimpleLazyObject

from wsdsite.data_directory import get_data_directory, get_or_create_secret
from wsdsite.db.postgresql.url import parse_database_url
from wsdsite.proxy import parse_public_url, parse_trusted_proxies

SENSELOOM_HOME = get_data_directory()
CORPUS_ROOT = SENSELOOM_HOME / "corpus"
UPLOAD_ROOT = SENSELOOM_HOME / "uploads"
LOCK_ROOT = SENSELOOM_HOME / "locks"

# templates/ and static/ are inside this package in a wheel, and next to it in a checkout.
_PACKAGE_DIRECTORY = Path(__file__).resolve().parent
_ASSET_DIRECTORY = (
    _PACKAGE_DIRECTORY if (_PACKAGE_DIRECTORY / "templates").is_dir() else _PACKAGE_DIRECTORY.parent
)

DEBUG = False
# Generated lazily, so that a new data directory is still empty when `restore` checks it.
SECRET_KEY = SimpleLazyObject(lambda: get_or_create_secret(SENSELOOM_HOME / "secret_key"))
ALLOWED_HOSTS = [
    "127.0.0.1",
    "localhost",
    "[::1]",
    *os.environ.get("SENSELOOM_HOSTS", "").replace(",", " ").split(),
]

_public_url = parse_public_url()
PUBLIC_URL = _public_url.geturl()
# Without `PUBLIC_URL` there is no proxy, so `X-Forwarded-For` cannot be trusted.
TRUSTED_PROXIES = parse_trusted_proxies() if PUBLIC_URL else []
if PUBLIC_URL:
    ALLOWED_HOSTS.append(re.sub(r":\d+$", "", _public_url.netloc))
    CSRF_TRUSTED_ORIGINS = [PUBLIC_URL]
if _public_url.scheme == "https":
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT, SECURE_SSL_HOST = True, _public_url.netloc
    SECURE_REDIRECT_EXEMPT = [r"^health/$"]
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = LANGUAGE_COOKIE_SECURE = True
    # HSTS preload lists require at least a year, so 180 days is not a permanent commitment.
    SECURE_HSTS_SECONDS = 180 * 24 * 3600
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True
SECURE_CSP = {
    "default-src": [CSP.SELF],
    "base-uri": [CSP.NONE],
    "form-action": [CSP.SELF],
    "frame-ancestors": [CSP.NONE],
    "img-src": [CSP.SELF, "data:"],
    "object-src": [CSP.NONE],
}

INSTALLED_APPS = [
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.humanize",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_tasks_db",
    "annotation",
    "disambig",
    "wsdsite",
]
MIDDLEWARE = [
    "wsdsite.logs.RequestLogMiddleware",
    "django.middleware.csp.ContentSecurityPolicyMiddleware",
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django.contrib.auth.middleware.LoginRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "wsdsite.idempotency.IdempotentFormMiddleware",
]
ROOT_URLCONF = "wsdsite.urls"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [_ASSET_DIRECTORY / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "django.contrib.humanize.templatetags.humanize",
                "annotation.templatetags.senses",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "annotation.views.decorators.get_project_context",
            ],
        },
    }
]

DATABASES = {
    "default": {
        "ENGINE": "wsdsite.db.sqlite",
        "NAME": SENSELOOM_HOME / "senseloom.sqlite3",
        "CONN_MAX_AGE": None,
        "OPTIONS": {
            # A deferred transaction fails immediately if it upgrades to a write while another
            # writer is active.
            "transaction_mode": "IMMEDIATE",
            "timeout": 120,
            # synchronous=FULL: a label is durable before its response is sent.
            "init_command": (
                "PRAGMA journal_mode=WAL; PRAGMA synchronous=FULL; PRAGMA cache_size=-64000; "
                # An import rewrites the same index pages, which each checkpoint would copy again.
                "PRAGMA wal_autocheckpoint=4000"
            ),
        },
    }
}
if _url := os.environ.get("DATABASE_URL"):
    DATABASES["default"] = parse_database_url(_url)
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
TASKS = {"default": {"BACKEND": "django_tasks_db.DatabaseBackend"}}

AUTHENTICATION_BACKENDS = ["wsdsite.authentication.UserBackend"]
SESSION_ENGINE = "wsdsite.authentication"
LOGIN_URL = "login"
LOGIN_REDIRECT_URL = "projects"
LOGOUT_REDIRECT_URL = "login"
PASSWORD_RESET_TIMEOUT = 24 * 3600
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
# Cookies ignore the port, so another Django site on this machine would share the default names.
SESSION_COOKIE_NAME = "senseloom_session"
CSRF_COOKIE_NAME = "senseloom_csrf"
DATA_UPLOAD_MAX_NUMBER_FILES = 10_000
FILE_UPLOAD_HANDLERS = ["annotation.views.upload_handlers.SizeLimitedUploadHandler"]

STATIC_URL = "/static/"
# As an installed app, django-ninja would load pydantic at the start of every command.
_NINJA_DIRECTORY = Path(getattr(find_spec("ninja"), "origin", "")).parent
STATICFILES_DIRS = [_ASSET_DIRECTORY / "static", _NINJA_DIRECTORY / "static"]
WHITENOISE_USE_FINDERS = True

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文"), ("ja", "日本語")]
LANGUAGE_COOKIE_NAME = "senseloom_language"
LANGUAGE_COOKIE_AGE = 365 * 24 * 60 * 60
LANGUAGE_COOKIE_SAMESITE = "Lax"
LOCALE_PATHS = [_PACKAGE_DIRECTORY / "locale" / "pages"]
FORMAT_MODULE_PATH = "wsdsite.locale"
TIME_ZONE = "UTC"
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"lines": {"class": "wsdsite.logs.RedactingFormatter"}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "lines"}},
    "root": {"handlers": ["stderr"], "level": "ERROR"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "django.security": {"level": "WARNING"},
        **{app: {"level": "INFO"} for app in ("annotation", "disambig", "wsdsite")},
        "django.tasks": {"level": "ERROR"},
        "django_tasks_db": {"level": "ERROR"},
    },
}
