"""One HTTP exchange with an endpoint, which can be given up at any moment."""

import asyncio
import ssl
import time
import urllib.request
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from itertools import count
from typing import Any, TypeVar

import httpx
from django.utils.translation import gettext as _

from dsh_web.core.background import stopping
from dsh_web.core.llm import failures
from dsh_web.core.llm.parts import Cause, Interrupted, ModelError, Target

T = TypeVar("T")
GLANCE_SECONDS = 0.05
#: Waking for every token of twenty replies would slow all else. So after its first reads, a trickle is left to gather.
PROMPT_READS, TRICKLE_BYTES, GATHER_SECONDS = 8, 16_000, 0.1


class Deadline:
    """An overall deadline, since keep-alive comments defeat a read timeout, and the caller's own reason to stop."""

    def __init__(self, seconds: float, give_up: Callable[[], bool] = lambda: False) -> None:
        self.seconds, self.give_up = seconds, give_up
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
def _certificates() -> ssl.SSLContext:
    return httpx.create_ssl_context()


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
            verify=_certificates() if url.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            trust_env=False,
            proxy=_proxy_for(url),
            timeout=httpx.Timeout(None, connect=10),
        )
    except (ValueError, httpx.InvalidURL):
        message = _(
            "Check ALL_PROXY, HTTPS_PROXY and NO_PROXY. A proxy must start with http://, https:// or socks5://."
        )
        raise ModelError(message, Cause.ACCOUNT) from None


@contextmanager
def exchange(target: Target, path: str, body: dict[str, Any] | None, patience: Deadline) -> Iterator[Answer]:
    """A thread blocked on a socket cannot be stopped, so this steps a private event loop and looks up in between."""
    with asyncio.Runner() as runner:
        loop = runner.get_loop()

        def wait(work: Coroutine[Any, Any, T]) -> T:
            """`patience` is asked while the loop stands still, so it may use the database."""
            task = loop.create_task(work)
            try:
                while not task.done():
                    patience.check()
                    loop.run_until_complete(asyncio.wait([task], timeout=GLANCE_SECONDS))
                return task.result()
            finally:
                task.cancel()

        def chunks(response: httpx.Response) -> Iterator[bytes]:
            """Each is all that has arrived since the last."""
            arrived, news = bytearray(), asyncio.Event()

            async def read() -> httpx.HTTPError | None:
                try:
                    async for piece in response.aiter_bytes():
                        arrived.extend(piece)
                        news.set()
                except httpx.HTTPError as error:
                    return error
                finally:
                    news.set()
                return None

            reading, turns = loop.create_task(read()), count()
            while not reading.done():
                wait(news.wait())
                news.clear()
                chunk, arrived[:] = bytes(arrived), b""
                yield chunk
                if next(turns) > PROMPT_READS and len(chunk) < TRICKLE_BYTES and not reading.done():
                    time.sleep(GATHER_SECONDS)
            if error := reading.result():
                raise error

        client = None
        try:
            url = httpx.URL(target.url + path)
            client, headers = _client(url), {"Authorization": f"Bearer {target.key}"} if target.key else {}
            request = client.build_request("GET" if body is None else "POST", url, json=body, headers=headers)
            response = wait(client.send(request, stream=True))
            if response.status_code != 200:
                said = b"".join(chunk for _n, chunk in zip(range(8), chunks(response), strict=False))
                raise failures.from_response(response.status_code, said, response.headers.get("retry-after", ""))
            yield Answer(response.headers.get("content-type", ""), chunks(response))
        except (httpx.InvalidURL, httpx.UnsupportedProtocol, httpx.LocalProtocolError, UnicodeEncodeError):
            raise ModelError(_("The endpoint's URL or key is not valid."), Cause.ACCOUNT) from None
        except httpx.HTTPError as error:
            details = {"url": target.url, "why": str(error) or type(error).__name__}
            raise ModelError(_("The connection to %(url)s failed: %(why)s") % details, Cause.TRANSIENT) from None
        except ModelError as error:
            error.args = (target.without_key(str(error)),)
            raise
        finally:
            for task in asyncio.all_tasks(loop):
                task.cancel()
            if client:
                runner.run(client.aclose())
