"""One small adapter per assistant: a hook's payload in, a turn event out, and the hook's set-up."""

from undrift.assistants.adapter import Adapter
from undrift.assistants.claude_code import CLAUDE_CODE

ADAPTERS: dict[str, Adapter] = {adapter.name: adapter for adapter in (CLAUDE_CODE,)}
