"""The names of the custom commands and messages. They are public: see docs/lsp.md."""

from enum import StrEnum

SOURCE = "undrift"
CHECK_FAILED = "check-failed"  # a diagnostic's code, and no kind of finding


class Command(StrEnum):
    START_TURN = "undrift.server.startTurn"
    END_TURN = "undrift.server.endTurn"
    SET_REQUEST = "undrift.server.setRequest"
    REVERT = "undrift.server.revert"
    KEEP = "undrift.server.keep"
    REVERT_ALL = "undrift.server.revertAll"
    UNDO = "undrift.server.undo"
    NEW_SESSION = "undrift.server.newSession"
    REWIND = "undrift.server.rewind"
    SHOW_REPORT = "undrift.server.showReport"
    APPROVE_CHECKS = "undrift.server.approveChecks"


class Message(StrEnum):
    STATUS = "undrift/status"
    SNAPSHOT_TEXT = "undrift/snapshotText"
    CHANGE_CAUSE = "undrift/changeCause"
    REPORT = "undrift/report"
    SHOW_REPORT = "undrift/showReport"


class State(StrEnum):
    """Most pressing first."""

    FAILED = "failed"
    WORKING = "working"
    DRIFT = "drift"
    UNCHECKED = "unchecked"
    CLEAN = "clean"
    WATCHING = "watching"


class Cause(StrEnum):
    RELOAD = "reload"
    TYPING = "typing"
    UNKNOWN = "unknown"
