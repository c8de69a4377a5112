import os
from pathlib import Path
from urllib.parse import urlsplit

import django_stubs_ext

from dsh_web import environment
from dsh_web.core import limits

django_stubs_ext.monkeypatch()

PACKAGE_DIR = Path(__file__).resolve().parent
# The wheel carries templates/ and static/ inside the package; a checkout has them beside it.
BASE_DIR = PACKAGE_DIR if (PACKAGE_DIR / "templates").is_dir() else PACKAGE_DIR.parent

DSH_HOME = Path(os.environ.get("DSH_HOME") or "~/.dsh").expanduser().resolve()
DATA_DIR = DSH_HOME / "dsh-web"
DATA_DIR.mkdir(mode=0o700, parents=True, exist_ok=True)

PULSE_SECONDS = environment.seconds("DSH_WEB_PULSE_SECONDS", 120)
SETTLE_SECONDS = environment.seconds("DSH_WEB_SETTLE_SECONDS", 300)
SWEEP_SECONDS = min(10, SETTLE_SECONDS)
PUBLIC_URL = environment.url("DSH_WEB_PUBLIC_URL", "https", "http")
REDIS_URL = environment.url("DSH_WEB_REDIS_URL", "redis", "rediss")

DEBUG = False
SECRET_KEY = environment.secret_key(DATA_DIR)
DATABASES = {"default": environment.database(DATA_DIR)}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"
ROOT_URLCONF = "dsh_web.urls"

INSTALLED_APPS = [
    "dsh_web.harness",
    "dsh_web.site",  # ahead of staticfiles, whose runserver it replaces
    "lives.cards",
    "lives.chat",
    "lives.memory",
    "lives",
    "voice",
    "senses",
    "dsh_web.core",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.messages",
    "django.contrib.sessions",
    "django.contrib.staticfiles",
    "django_htmx",
    "template_partials",
]

MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "dsh_web.core.middleware.content_security_policy",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.locale.LocaleMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "dsh_web.core.middleware.SignInRequiredMiddleware",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "dsh_web.core.middleware.framing",
    "django_htmx.middleware.HtmxMiddleware",
    "dsh_web.core.middleware.ShowProblemsMiddleware",
    # Last, and sync only: Django then runs the whole chain in one thread, not with a hop for each.
    "dsh_web.core.middleware.plain_refusals",
]

TEMPLATES = [
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [BASE_DIR / "templates"],
        "APP_DIRS": True,
        "OPTIONS": {
            "builtins": [
                "django.templatetags.i18n",
                "django.templatetags.static",
                "dsh_web.core.templatetags.pages",
                "template_partials.templatetags.partials",
            ],
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
            ],
        },
    }
]
FORM_RENDERER = "dsh_web.core.forms.FormRenderer"
STATIC_URL = "/static/"
STATICFILES_DIRS = [BASE_DIR / "static"]

LANGUAGE_CODE = "en"
LANGUAGES = [("en", "English"), ("zh-hans", "简体中文")]
LOCALE_PATHS = [PACKAGE_DIR / "locale"]
TIME_ZONE = environment.time_zone()

LOGIN_URL = LOGOUT_REDIRECT_URL = "sign-in"
LOGIN_REDIRECT_URL = "home"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": "django.contrib.auth.password_validation.MinimumLengthValidator"},
    {"NAME": "django.contrib.auth.password_validation.CommonPasswordValidator"},
]
# Cookies ignore the port, so the stock names would clash with the user's own project on localhost.
SESSION_COOKIE_NAME = "dsh_web_session"
CSRF_COOKIE_NAME = "dsh_web_csrf"
LANGUAGE_COOKIE_NAME = "dsh_web_language"
LANGUAGE_COOKIE_AGE = 365 * 86_400
MESSAGE_STORAGE = "django.contrib.messages.storage.session.SessionStorage"
DATA_UPLOAD_MAX_MEMORY_SIZE = limits.BODY_BYTES
DATA_UPLOAD_MAX_NUMBER_FIELDS = 10_000

ALLOWED_HOSTS = ["127.0.0.1", "localhost", "[::1]"]
if PUBLIC_URL:
    _public = urlsplit(PUBLIC_URL)
    ALLOWED_HOSTS.append(_public.netloc.removesuffix(f":{_public.port}"))
    CSRF_TRUSTED_ORIGINS = [f"{_public.scheme}://{_public.netloc}"]
if PUBLIC_URL.startswith("https:"):
    SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = SECURE_SSL_REDIRECT = True
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    # A harness or a health check on the same machine does not pass through the proxy.
    SECURE_REDIRECT_EXEMPT = [r"^api/", r"^healthz$"]
    SECURE_HSTS_SECONDS = 365 * 86_400
    SECURE_HSTS_INCLUDE_SUBDOMAINS = SECURE_HSTS_PRELOAD = True

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"plain": {"format": "{asctime} {levelname} {name}: {message}", "style": "{"}},
    "handlers": {"console": {"class": "logging.StreamHandler", "formatter": "plain"}},
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "django": {"handlers": [], "level": "ERROR"},
        "django.security.DisallowedHost": {"level": "CRITICAL"},
    },
}
