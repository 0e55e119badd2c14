"""A request about one function, and an edit that also changes others."""

from undrift.workspace.enums import Origin
from undrift.workspace.workspace import Workspace

REQUEST = "In apply_discount, change 10 to 100"

BEFORE = """\
def apply_discount(price, percent):
    return price - price * percent / 10


def shipping_cost(weight):
    label, rate = "📦 parcel", 4.50
    return label, weight * rate


def retry_limit():
    return 3
"""
FIXED = BEFORE.replace("/ 10", "/ 100")
DRIFTED = FIXED.replace("4.50", "5.75")
DRIFTED_TWICE = DRIFTED.replace("return 3", "return 9")


def write(file, content):
    file.parent.mkdir(parents=True, exist_ok=True)
    file.write_bytes(content if isinstance(content, bytes) else content.encode())


def start_turn(folder, request=REQUEST):
    """As a prompt hook does: from another process than the server's."""
    with Workspace(folder) as workspace:
        return workspace.start_turn(request, Origin.HOOK)


def stop_turn(folder):
    with Workspace(folder) as workspace:
        workspace.stop_turn()


def assistant_writes(file, content, request=REQUEST):
    start_turn(file.parent, request)
    write(file, content)
    stop_turn(file.parent)
