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
    REOPEN = "undrift.server.reopen"
    MARK_REVIEWED = "undrift.server.markReviewed"
    LIST_CHANGES = "undrift.server.listChanges"
    MEND_PROMPT = "undrift.server.mendPrompt"
    REVIEW = "undrift.server.review"
    DROP_SELECTION = "undrift.server.dropSelection"
    RUN_CHECKS = "undrift.server.runChecks"
    DISMISS_CHECK = "undrift.server.dismissCheck"
    REVERT_ALL = "undrift.server.revertAll"
    UNDO = "undrift.server.undo"
    NEW_SESSION = "undrift.server.newSession"
    REWIND = "undrift.server.rewind"
    SHOW_REPORT = "undrift.server.showReport"
    APPROVE_CHECKS = "undrift.server.approveChecks"


class Message(StrEnum):
    STATUS = "undrift/status"
    MARKS = "undrift/marks"
    OFFICE_TEXT = "undrift/officeText"
    SNAPSHOT_TEXT = "undrift/snapshotText"
    CHANGE_CAUSE = "undrift/changeCause"
    REPORT = "undrift/report"
    SHOW_REPORT = "undrift/showReport"
    ASK_MODEL = "undrift/askModel"


class State(StrEnum):
    """Most pressing first."""

    FAILED = "failed"
    WORKING = "working"
    DRIFT = "drift"
    UNCHECKED = "unchecked"
    REVIEW = "review"
    CLEAN = "clean"
    WATCHING = "watching"


class Verdict(StrEnum):
    UNREQUESTED = "unrequested"
    REVIEW = "review"
    REQUESTED = "requested"
    KEPT = "kept"


OPEN_VERDICTS = (Verdict.UNREQUESTED, Verdict.REVIEW)


class Cause(StrEnum):
    RELOAD = "reload"
    TYPING = "typing"
    UNKNOWN = "unknown"
