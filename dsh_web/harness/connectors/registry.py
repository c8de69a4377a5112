from dsh_web.harness.connectors.base import Connector
from dsh_web.harness.connectors.dsh import Dsh

CONNECTORS: dict[str, Connector] = {connector.name: connector for connector in (Dsh(),)}
