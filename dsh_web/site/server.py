"""Running the web server."""

import errno
import signal
import socket
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

import uvicorn
from django.conf import settings
from django.db import connections
from django.utils.translation import gettext as _
from filelock import FileLock, Timeout
from starlette.concurrency import run_in_threadpool

from dsh_web.core.background import stopping
from dsh_web.core.commands import command_line
from dsh_web.core.connection import local_url
from dsh_web.core.errors import Conflict, Problem
from dsh_web.site.health import background_warning, late_ticks

EVERY_ADDRESS = ("0.0.0.0", "::", "")


@contextmanager
def sole_server() -> Iterator[None]:
    lock = FileLock(settings.DATA_DIR / "serve.lock")
    try:
        lock.acquire(blocking=False)
    except Timeout:
        message = _("dsh-web is already running at %(url)s. Stop that one first, or sign in with: %(command)s")
        raise Conflict(message % {"url": local_url(), "command": command_line("open")}) from None
    try:
        yield
    finally:
        lock.release()


def listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            message = _("Port %(port)d is in use. Stop the program that holds it, or choose another with --port.")
        else:
            message = _("Cannot listen on %(host)s, port %(port)d: %(why)s")
        raise Problem(message % {"host": host, "port": port, "why": error}) from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)  # asyncio leaves it off on a socket it is handed
    return listener


def admit(host: str, port: int) -> str:
    """Let requests name this host, and return the URL for this machine."""
    if host in EVERY_ADDRESS:
        settings.ALLOWED_HOSTS.append(socket.gethostname())
        with suppress(OSError):
            settings.ALLOWED_HOSTS.extend(socket.gethostbyname_ex(socket.gethostname())[2])
        host = "::1" if host == "::" else "127.0.0.1"
    name = f"[{host}]" if ":" in host else host
    settings.ALLOWED_HOSTS.append(name)
    return f"http://{name}:{port}"


def run(listener: socket.socket, when_ready: Callable[[], None]) -> None:
    from dsh_web.asgi import application

    def ready() -> None:
        patience = time.monotonic() + 3
        while not settings.REDIS_URL and (late_ticks() or background_warning()) and time.monotonic() < patience:
            time.sleep(0.02)
        when_ready()
        connections.close_all()

    class Server(uvicorn.Server):
        async def startup(self, sockets: list[socket.socket] | None = None) -> None:
            await super().startup(sockets)
            if self.started:
                await run_in_threadpool(ready)

        async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
            stopping.set()  # first, so that requests which wait for a model let go
            await super().shutdown(sockets)

    config = uvicorn.Config(application, log_config=None, access_log=False, ws="none", timeout_graceful_shutdown=5)
    # uvicorn raises the signal again once it has stopped. By then there is nothing left to interrupt.
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: None)
    Server(config).run([listener])
