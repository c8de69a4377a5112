"""The tools as MCP lists them, and the copy of that list from which the relay answers while the app starts."""

import json
from typing import Any

from django.conf import settings

from dsh_web.core.files import write_if_changed
from dsh_web.core.tools import enabled_tools
from dsh_web.mcp_relay import KNOWN_TOOLS


def listing() -> dict[str, Any]:
    tools = [
        {
            "name": tool.name,
            "description": tool.description,
            "inputSchema": tool.describe()["parameters"],
            "annotations": {"readOnlyHint": tool.read_only, "destructiveHint": False},
        }
        for tool in enabled_tools()
    ]
    return {"tools": tools}


def save_listing() -> None:
    write_if_changed(settings.DATA_DIR / KNOWN_TOOLS, json.dumps(listing()).encode())
