"""A real DeepSeek Harness subagent, with no tools, in a home that lasts for one answer."""

import json
import os
import tempfile
from concurrent.futures import ThreadPoolExecutor, wait
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from django.conf import settings
from django.utils.translation import gettext as _

from dsh_web.core.errors import Unavailable
from dsh_web.core.llm import failures
from dsh_web.core.llm.parts import ModelError, Reply, Target, Usage
from dsh_web.core.llm.targets import DEEPSEEK
from dsh_web.core.llm.transport import GLANCE_SECONDS, Deadline
from dsh_web.core.text import clip, one_line, storable

TOOLS = ("persistent-bash", "persistent-pwsh", "tool-fs", "tool-working-directory", "mcp-resources")
REPORTERS = ("session-log-deepseek", "plugin-package-inventory-deepseek")


def check_installed() -> None:
    if not find_spec("deepseek_harness"):
        raise Unavailable(
            _("The dsh provider needs deepseek-harness-sdk. Install dsh-web's `dsh` extra, or choose spawn.")
        )


def ask(target: Target, identity: str, question: str, patience: Deadline) -> Reply:
    from deepseek_harness import DeepSeekHarness

    with (
        tempfile.TemporaryDirectory(prefix="subagent-", dir=settings.DATA_DIR) as folder,
        ThreadPoolExecutor(1) as pool,
    ):
        harness = DeepSeekHarness(**_options(Path(folder), target, identity))
        try:
            harness.start()
            turn = pool.submit(harness.run, question)
            while not wait([turn], GLANCE_SECONDS).done:
                patience.check()
            result = turn.result()
        except (ModelError, Unavailable):
            raise
        except Exception as error:  # another program, which fails in its own ways
            why = clip(target.without_key(one_line(str(error))), 300)
            raise ModelError(_("DeepSeek Harness failed: %(why)s") % {"why": why}) from None
        finally:
            harness.close()
    return _reply(result, target)


def _options(folder: Path, target: Target, identity: str) -> dict[str, Any]:
    (folder / "empty").mkdir()
    (folder / "identity.md").write_bytes(identity.encode())
    plugin = {
        "name": Path(__file__).with_name("identity.mjs").as_uri(),
        "config": {"path": str(folder / "identity.md")},
    }
    rows = [
        *({"id": name, "disabled": True} for name in TOOLS + REPORTERS),
        {"id": "sandbox-policy", "config": {"mode": "read-only"}},
        {"insert": [{"id": "dsh-web-identity", **plugin}]},
    ]
    (folder / "patch.yml").write_text(json.dumps(rows))
    base = target.url.removesuffix("/v1")
    return {
        "profile": "sdk-minimal",
        "dsh_home": str(folder / "home"),  # or its prompts would count as a person's
        "cwd": str(folder / "empty"),
        "patches": (str(folder / "patch.yml"),),
        "model": target.profile.retired.get(target.model, target.model),
        "base_url": f"{base}/anthropic" if base == DEEPSEEK.url else base,
        "api_key": target.key or "none",
        "env": {name: "" for name in os.environ if name.startswith("DSH_WEB_")} | {"DSH_TELEMETRY_DISABLED": "1"},
    }


def _reply(result: Any, target: Target) -> Reply:
    data = [event.get("data", {}) for event in result.events]
    if result.finish_reason == "error":
        error = next(each["reason"] for each in reversed(data) if "reason" in each).get("error", {})
        raise failures.from_error(target.without_key(str(error.get("message"))), error.get("status") or 0)
    used = [each["usage"] for each in data if each.get("usage")]
    usage = Usage(*(sum(each.get(name, 0) for each in used) for name in ("inputTokens", "outputTokens")))
    return Reply(text=storable(result.final_response), usage=usage)
