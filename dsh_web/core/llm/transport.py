"""One HTTP exchange with an endpoint, which can be given up at any moment."""

import asyncio
import ssl
import time
import urllib.request
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import count, islice
from typing import Any, TypeVar

import httpx
from django.utils.translation import gettext as _

from dsh_web.core.background import stopping
from dsh_web.core.llm import failures
from dsh_web.core.llm.parts import Cause, Interrupted, ModelError, Target

T = TypeVar("T")
GLANCE_SECONDS = 0.05
#: Waking for every token of twenty replies would slow all else. So after its first reads, a trickle is left to gather.
PROMPT_READS = 8
TRICKLE_BYTES = 16_000
GATHER_SECONDS = 0.1
#: How much of a refusal is read, since its body may never end.
REFUSAL_READS = 8


class Deadline:
    """An overall deadline, since keep-alive comments defeat a read timeout, and the caller's own reason to stop."""

    def __init__(self, seconds: float, give_up: Callable[[], bool] = lambda: False) -> None:
        self.seconds = seconds
        self.give_up = give_up
        self.deadline = time.monotonic() + seconds

    def check(self) -> None:
        if stopping.is_set() or self.give_up():
            raise Interrupted(_("The reply was interrupted."))
        if time.monotonic() > self.deadline:
            message = _("The model did not finish within %(seconds)d seconds.") % {"seconds": self.seconds}
            raise ModelError(message, Cause.TRANSIENT)

    def sleep(self, seconds: float) -> None:
        until = time.monotonic() + seconds
        while time.monotonic() < until:
            self.check()
            time.sleep(GLANCE_SECONDS)


@dataclass(frozen=True)
class Answer:
    content_type: str
    chunks: Iterator[bytes]


@cache
def _certificates(scheme: str) -> ssl.SSLContext:
    """Loading them is slow, and plain HTTP needs none."""
    return httpx.create_ssl_context() if scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)


def _proxy_for(url: httpx.URL) -> str | None:
    """httpx would refuse the whole environment for one variable that it does not know, even an unused one."""
    if url.host in ("127.0.0.1", "localhost", "::1") or urllib.request.proxy_bypass(url.netloc.decode()):
        return None
    proxies = urllib.request.getproxies()
    proxy = proxies.get(url.scheme) or proxies.get("all")
    if proxy and "://" not in proxy:
        return f"http://{proxy}"
    return proxy and proxy.replace("socks://", "socks5://")  # as GNOME writes it


def _client(url: httpx.URL) -> httpx.AsyncClient:
    """A new one each time: llama.cpp drops a connection that is reused right after a stream."""
    try:
        return httpx.AsyncClient(
            verify=_certificates(url.scheme),
            trust_env=False,
            proxy=_proxy_for(url),
            timeout=httpx.Timeout(None, connect=10),
        )
    except (ValueError, httpx.InvalidURL):
        message = _(
            "Check ALL_PROXY, HTTPS_PROXY and NO_PROXY. A proxy must start with http://, https:// or socks5://."
        )
        raise ModelError(message, Cause.ACCOUNT) from None


class _SteppedLoop:
    """A thread blocked on a socket cannot be stopped, so this steps a private event loop and looks up in between."""

    def __init__(self, loop: asyncio.AbstractEventLoop, deadline: Deadline) -> None:
        self.loop = loop
        self.deadline = deadline

    def wait(self, work: Coroutine[Any, Any, T]) -> T:
        """The deadline is checked while the loop stands still, so its check may use the database."""
        task = self.loop.create_task(work)
        try:
            while not task.done():
                self.deadline.check()
                self.loop.run_until_complete(asyncio.wait([task], timeout=GLANCE_SECONDS))
            return task.result()
        finally:
            task.cancel()

    def chunks(self, response: httpx.Response) -> Iterator[bytes]:
        """Each is all that has arrived since the last."""
        arrived = bytearray()
        news = asyncio.Event()
        reading = self.loop.create_task(_read_body(response, arrived, news))
        turns = count()
        while not reading.done():
            self.wait(news.wait())
            news.clear()
            chunk = bytes(arrived)
            arrived.clear()
            yield chunk
            is_trickle = next(turns) > PROMPT_READS and len(chunk) < TRICKLE_BYTES
            if is_trickle and not reading.done():
                time.sleep(GATHER_SECONDS)
        if error := reading.result():
            raise error

    def cancel_all(self) -> None:
        for task in asyncio.all_tasks(self.loop):
            task.cancel()


async def _read_body(response: httpx.Response, arrived: bytearray, news: asyncio.Event) -> httpx.HTTPError | None:
    """The error is returned, because asyncio complains of one that is raised in a task that nobody waits for."""
    try:
        async for piece in response.aiter_bytes():
            arrived.extend(piece)
            news.set()
    except httpx.HTTPError as error:
        return error
    finally:
        news.set()
    return None


@contextmanager
def _as_model_errors(target: Target) -> Iterator[None]:
    """Whatever goes wrong becomes a `ModelError`, and does not quote the key."""
    try:
        yield
    except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError, UnicodeEncodeError):
        raise ModelError(_("The endpoint's URL or key is not valid."), Cause.ACCOUNT) from None
    except httpx.HTTPError as error:
        details = {"url": target.url, "why": str(error) or type(error).__name__}
        raise ModelError(_("The connection to %(url)s failed: %(why)s") % details, Cause.TRANSIENT) from None
    except ModelError as error:
        error.args = (target.without_key(str(error)),)
        raise


@contextmanager
def exchange(target: Target, path: str, body: dict[str, Any] | None, patience: Deadline) -> Iterator[Answer]:
    """Post the body, or get the path if there is none. The answer can be read until the block ends."""
    with asyncio.Runner() as runner, _as_model_errors(target):
        loop = _SteppedLoop(runner.get_loop(), patience)
        url = httpx.URL(target.url + path)
        method = "GET" if body is None else "POST"
        client = _client(url)
        try:
            request = client.build_request(method, url, json=body, headers=target.auth_headers())
            response = loop.wait(client.send(request, stream=True))
            chunks = loop.chunks(response)
            if response.status_code != 200:
                said = b"".join(islice(chunks, REFUSAL_READS))
                raise failures.from_response(response.status_code, said, response.headers.get("retry-after", ""))
            yield Answer(response.headers.get("content-type", ""), chunks)
        finally:
            loop.cancel_all()
            runner.run(client.aclose())
