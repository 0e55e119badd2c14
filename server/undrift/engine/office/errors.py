"""What can go wrong with an Office file. Each message completes a sentence about the file."""

DAMAGED = "it is damaged"


class UnreadableError(Exception):
    """It cannot be looked into."""


class DamagedError(UnreadableError):
    """Office could not open it either."""

    def __init__(self, cause: object) -> None:
        super().__init__(f"{DAMAGED} ({cause})")


class UnsafeError(Exception):
    """A text cannot be written into it with certainty."""
