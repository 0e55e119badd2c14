"""Makes a check's Python import from the scratch copy what is installed from the workspace.

Any Python 3 may load this, so it uses nothing new and nothing of undrift's.
"""

import importlib
import importlib.util
import os
import sys

_ROOT, _COPY = os.environ["UNDRIFT_WORKSPACE"], os.environ["UNDRIFT_COPY"]


def _moved(path: str) -> str:
    real = os.path.realpath(path)
    if real != _ROOT and not real.startswith(_ROOT + os.sep):
        return path
    moved = _COPY + real[len(_ROOT) :]
    return path if os.path.realpath(moved) == real else moved


class _Finder:
    """For the editable installs that use a finder of their own, and not the path."""

    @staticmethod
    def find_spec(name: str, path: "list[str] | None" = None, target: None = None) -> object:
        others = (f for f in sys.meta_path if f is not _Finder and hasattr(f, "find_spec"))  # type: ignore[comparison-overlap]
        spec = next(filter(None, (other.find_spec(name, path, target) for other in others)), None)
        if spec and spec.has_location and spec.origin and _moved(spec.origin) != spec.origin:
            return importlib.util.spec_from_file_location(name, _moved(spec.origin))
        return spec


sys.path[:] = [_moved(path) for path in sys.path if path != os.path.dirname(__file__)]
sys.meta_path.insert(0, _Finder)  # type: ignore[arg-type]

# The environment may have a module of this name too.
_this = sys.modules.pop(__name__)
try:
    importlib.import_module(__name__)
except ImportError:
    sys.modules[__name__] = _this
