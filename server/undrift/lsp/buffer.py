"""An open document, and how it stands to its file.

LSP does not say whether a buffer is saved, so that is worked out here. A buffer is *unsaved* once
it differs from what it last loaded or saved, and *stale* once the file has changed since then.
"""

from __future__ import annotations

import asyncio
import time
from contextlib import suppress
from dataclasses import dataclass
from enum import Enum, auto
from itertools import pairwise
from pathlib import Path

from undrift.lsp import files
from undrift.lsp.positions import with_line_feeds
from undrift.lsp.protocol import Cause


class Happening(Enum):
    TYPED = auto()
    EDITED = auto()  # by anyone
    REVERTED = auto()  # by this server
    MATCHED = auto()  # it came to match its file: a reload, or an edit reported after its save
    SAVED = auto()
    DISCARDED = auto()


_AT_REST = (Happening.MATCHED, Happening.SAVED, Happening.DISCARDED)


@dataclass
class Event:
    what: Happening
    version: int
    text: str
    at: float
    typed_over: str | None = None  # for a save of what was surely no reload: the text it began as


class Buffer:
    def __init__(self, uri: str, path: Path, text: str, version: int) -> None:
        self.uri, self.path, self.text, self.version = uri, path, text, version
        self.expected: str | None = None  # what this server's own edit will give, with line feeds
        self._events: list[Event] = []
        self._changed = asyncio.Event()
        self._saved_text: str | None = text
        self._saved_data = files.read(path)
        self._edited_from: str | None = None  # the saved text at the last change
        self._has_no_base = not files.shows(text, self._saved_data)
        # Such a text was restored with unsaved changes, or loaded before the file's last write.
        self.doubtful_text = text if self._has_no_base else None

    @property
    def is_unsaved(self) -> bool:
        return self.text != self._saved_text

    def is_stale(self) -> bool:
        data = files.read(self.path)
        if self._has_no_base:
            return not files.shows(self._saved_text or "", data)
        return data != self._saved_data

    def resolve_doubt(self, *, is_old_version: bool) -> None:
        was_in_doubt, self.doubtful_text = self.doubtful_text is not None, None
        if was_in_doubt and not is_old_version:
            self._saved_text, self._has_no_base = None, False
            self._note(Happening.TYPED)

    def change(self, text: str, version: int) -> None:
        self.text, self.version, self._edited_from = text, version, self._saved_text
        is_expected = self.expected is not None and self.expected == with_line_feeds(text)
        if is_expected:
            self.expected = None
        data = files.read(self.path)
        if files.shows(text, data):
            self._rest_on(text, data)
            self._note(Happening.MATCHED)
        elif self.is_unsaved:
            self._note(Happening.REVERTED if is_expected else Happening.EDITED)
        else:
            self.discard()
        self._changed.set()

    async def moved_on_from(self, version: int, seconds: float) -> None:
        """Wait for another version, or until the time is up."""
        if self.version == version:
            self._changed.clear()
            with suppress(TimeoutError):
                await asyncio.wait_for(self._changed.wait(), seconds)

    def explain(self, version: int, cause: Cause) -> None:
        """Take the client's word on a change."""
        changes = (e for e in self._events if e.what in (Happening.EDITED, Happening.MATCHED))
        event = next((event for event in changes if event.version == version), None)
        if event and cause is Cause.TYPING:
            event.what = Happening.TYPED
        elif event and cause is Cause.RELOAD:
            if event.what is Happening.EDITED and self._events[-1].what not in _AT_REST:
                self._rest_on(event.text, None)
                self._has_no_base = True  # the file was written again while the editor read it
            event.what = Happening.DISCARDED

    def save(self, text: str) -> None:
        last = self._events[-1] if self._events else None
        # The text was here before it was on disk, or the client saw it typed.
        was_typed = self.is_unsaved or bool(
            last and (last.what is Happening.TYPED or last.typed_over is not None)
        )
        self.text = text
        self._rest_on(text, files.read(self.path))
        if last and last.what is Happening.DISCARDED and last.text == text:
            return  # The write that was just reloaded is not recorded yet, and is not the user's.
        if last and last.what is Happening.MATCHED:
            last.what = Happening.EDITED
        self._note(Happening.SAVED)
        self._events[-1].typed_over = self._edited_from if was_typed else None

    def discard(self) -> None:
        self._note(Happening.DISCARDED)

    def notice_save(self) -> None:
        """A save reaches the disk before the editor says so."""
        if self.is_unsaved and files.shows(self.text, files.read(self.path)):
            self.save(self.text)

    @property
    def has_events(self) -> bool:
        return bool(self._events)

    def take_events(self, until: float) -> list[Event]:
        """What happened up to a `time.monotonic()` or the last save, without needless steps.

        Edits to a stale buffer are left out: they would read as undoing what it has not loaded.
        """
        until = max([until, *(e.at for e in self._events if e.what is Happening.SAVED)])
        taken = [event for event in self._events if event.at <= until]
        del self._events[: len(taken)]
        if taken and self.is_stale():
            while taken and taken[-1].what not in _AT_REST:
                taken.pop()
        # Edits that a reload wiped out at once were most likely reloads themselves.
        kept = [
            event
            for event, following in pairwise(taken)
            if event.what is not following.what
            and (event.what, following.what) != (Happening.EDITED, Happening.MATCHED)
        ]
        return kept + taken[-1:]

    def forget_earlier_events(self) -> None:
        """For a buffer in no folder. One that is added later needs only its present state."""
        del self._events[:-1]

    def _rest_on(self, text: str, data: bytes | None) -> None:
        self._saved_text, self._saved_data = text, data
        self.doubtful_text, self._has_no_base = None, False

    def _note(self, what: Happening) -> None:
        self._events.append(Event(what, self.version, self.text, time.monotonic()))
