from dsh_web.harness.connectors.base import Connector
from dsh_web.harness.connectors.dsh import Dsh
from dsh_web.harness.connectors.hooks import ClaudeCode, Codex

CONNECTORS: dict[str, Connector] = {connector.name: connector for connector in (Dsh(), ClaudeCode(), Codex())}
