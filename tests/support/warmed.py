"""What the process that `forking` starts the program from has already imported.

Nothing here reads a setting or the environment when it is imported.
"""

import gc
from importlib import import_module

from senses.perception.languages import languages

MODULES = """
    django.contrib.admin django.contrib.staticfiles.finders django.core.asgi django.core.management
    django.db.backends.postgresql.base django.db.backends.sqlite3.base django.db.migrations.executor
    django.template.defaulttags django.templatetags.i18n django.views.generic
    celery.app.trace celery.apps.worker celery.beat celery.concurrency.thread celery.worker.components
    celery.worker.consumer kombu.transport.memory kombu.transport.redis psycopg_pool
    anyio._backends._asyncio servestatic starlette.applications uvicorn.protocols.http.httptools_impl
    charset_normalizer filelock httpcore httpx markdown_it numpy pathspec PIL.Image pygments.formatters.html
    pygments.lexers slugify tomlkit yaml
    dsh_web.cli dsh_web.core.redaction senses.engine.playback senses.perception.calls senses.perception.hearing
    tests.support.forking
"""

for name in MODULES.split():
    import_module(name)
languages()
gc.freeze()
