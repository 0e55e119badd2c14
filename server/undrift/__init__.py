"""Shows what an AI assistant changed that nobody asked for, and takes it back.

The names in `__all__` are the whole Python API (docs/api.md). Every submodule is private.
"""

from __future__ import annotations

# Hooks import this package before every prompt, so it loads neither `typing` nor the engine.
TYPE_CHECKING = False
if TYPE_CHECKING:
    from undrift.engine.context import Context, OtherFiles, Selection
    from undrift.engine.report.model import Report
    from undrift.engine.review import review

__all__ = ["Context", "OtherFiles", "Report", "Selection", "review"]
__version__ = "0.1.0"

_HOMES = {
    "Context": "context",
    "OtherFiles": "context",
    "Selection": "context",
    "Report": "report.model",
    "review": "review",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'undrift' has no attribute {name!r}")
    from importlib import import_module

    return getattr(import_module(f"undrift.engine.{_HOMES[name]}"), name)
