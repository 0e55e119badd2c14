"""What a workspace raises. Each message is written for the user."""


class WorkspaceError(Exception):
    """Something could not be done."""


class Refused(WorkspaceError):
    """A revert, keep or undo was turned down, and nothing was changed."""


class Conflict(Refused):
    """A later edit stands in the way."""


class Unsafe(Conflict):
    """The result would not parse, would lack a name, or would have something twice."""


class Outdated(WorkspaceError):
    """The store was set aside or tidied during this work, which can be tried again."""


class ReviewerError(WorkspaceError):
    """A reviewer gave no answer. The message is the cause."""

    def __init__(self, cause: str, remedy: str) -> None:
        super().__init__(cause)
        self.remedy = remedy
