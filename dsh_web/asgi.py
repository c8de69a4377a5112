"""The server: static files and Django, with the worker and beat alongside when there is no Redis."""

import os
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager

os.environ["DJANGO_SETTINGS_MODULE"] = "dsh_web.settings"

from django.conf import settings
from django.contrib.staticfiles.finders import get_finders
from django.core.asgi import get_asgi_application
from servestatic import ServeStaticASGI
from starlette.applications import Starlette
from starlette.concurrency import run_in_threadpool
from starlette.middleware import Middleware
from starlette.routing import Mount, Route

from dsh_web.core.body_limit import BodyLimit
from dsh_web.core.traffic import Traffic

site = ServeStaticASGI(get_asgi_application())
for finder in get_finders():
    for storage in getattr(finder, "storages", {}).values():
        site.add_files(storage.location, prefix=settings.STATIC_URL)


def routes() -> list[Route | Mount]:
    from dsh_web.harness.mcp_gate import McpGate  # only now that Django is set up

    return [Route("/mcp", McpGate()), Mount("", site)]


@asynccontextmanager
async def lifespan(_: Starlette) -> AsyncIterator[None]:
    from dsh_web.celery import app
    from dsh_web.core.workers import QUEUES, Embedded

    if settings.REDIS_URL:
        yield
        return
    embedded = Embedded(app, QUEUES)
    await run_in_threadpool(embedded.start)
    try:
        yield
    finally:
        await run_in_threadpool(embedded.stop)


application = Starlette(routes=routes(), middleware=[Middleware(BodyLimit), Middleware(Traffic)], lifespan=lifespan)
