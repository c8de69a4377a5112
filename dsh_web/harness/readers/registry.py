from dsh_web.harness.readers.base import Reader
from dsh_web.harness.readers.claude_code import ClaudeCodeReader
from dsh_web.harness.readers.codex import CodexReader
from dsh_web.harness.readers.dsh import DshReader

READERS: dict[str, type[Reader]] = {reader.name: reader for reader in (DshReader, ClaudeCodeReader, CodexReader)}
