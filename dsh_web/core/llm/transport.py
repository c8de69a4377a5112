"""One HTTP exchange with an endpoint, which can be given up at any moment."""

import asyncio
import ssl
import time
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import httpx
from django.utils.translation import gettext as _

from dsh_web.core.background import stopping
from dsh_web.core.llm import failures
from dsh_web.core.llm.parts import Cause, Interrupted, ModelError, Target

T = TypeVar("T")
GLANCE_SECONDS = 0.05


class Patience:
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


def _client(url: httpx.URL) -> httpx.AsyncClient:
    """A new one each time: llama.cpp drops a connection that is reused right after a stream."""
    try:
        return httpx.AsyncClient(
            verify=_certificates() if url.scheme == "https" else ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT),
            trust_env=url.host not in ("127.0.0.1", "localhost", "::1"),  # a proxy cannot reach these
            timeout=httpx.Timeout(None, connect=10),
        )
    except (ValueError, httpx.InvalidURL):
        message = _(
            "Check ALL_PROXY, HTTPS_PROXY and NO_PROXY. A proxy must start with http://, https:// or socks5://."
        )
        raise ModelError(message, Cause.ACCOUNT) from None


@contextmanager
def exchange(target: Target, path: str, body: dict[str, Any] | None, patience: Patience) -> Iterator[Answer]:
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
            source = response.aiter_bytes()

            async def read() -> bytes | None:
                return await anext(source, None)

            while (chunk := wait(read())) is not None:
                yield chunk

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
            if client:
                runner.run(client.aclose())
