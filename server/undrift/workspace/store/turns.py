"""The store's turns. Change them only within one of its transactions."""

from __future__ import annotations

import json
import time
from collections.abc import Mapping
from typing import NamedTuple

from undrift.workspace.enums import Origin
from undrift.workspace.errors import Refused
from undrift.workspace.store.claims import Claims
from undrift.workspace.store.database import Store
from undrift.workspace.store.entries import Entries
from undrift.workspace.store.gaps import outline

QUIET_SECONDS = 30
# A task whose end is never reported must not have all later writes laid at its door.
PENDING_SECONDS = 3600


class Chat(NamedTuple):
    """One conversation with one assistant."""

    assistant: str
    session: str


class Turn(NamedTuple):
    id: int
    session: int
    request: str | None
    origin: str
    assistant: str | None
    chat: str | None
    key: str | None  # the assistant's own name for the prompt
    selection: str | None  # JSON: path, first line, last line
    tree: str | None  # HEAD's, at the start
    since: int
    started_at: float
    ends_at: float | None
    is_stopped: bool  # if not, an ended turn only gave way to another and may still be at work
    is_pending: bool
    plan: str | None  # proposed with a plan tool
    approved_plan: str | None
    reply: str | None  # the assistant's last message
    has_had_feedback: bool
    edition: int
    reports_tools: bool  # its assistant's hooks say when a tool runs

    @property
    def is_open(self) -> bool:
        return self.ends_at is None or (
            self.origin == Origin.WRITE and not self.is_stopped and time.time() < self.ends_at
        )

    def was_open_at(self, moment: float) -> bool:
        return self.started_at <= moment and (self.ends_at is None or moment <= self.ends_at)


class Turns:
    def __init__(self, store: Store) -> None:
        self._store = store

    def of_session(self) -> list[Turn]:
        """Oldest first."""
        return self._where("session = ? ORDER BY id", self._session())

    def of_chat(self, chat: Chat) -> Turn | None:
        """A conversation's last turn in this session."""
        clause = "session = ? AND assistant = ? AND chat = ? ORDER BY id DESC LIMIT 1"
        return next(iter(self._where(clause, self._session(), *chat)), None)

    def get(self, turn: int) -> Turn:
        if found := self._where("id = ?", turn):
            return found[0]
        raise Refused(f"there is no turn {turn}")

    def open(self) -> list[Turn]:
        """Oldest first. There are several only while assistants work side by side."""
        found = self._where("ends_at IS NULL OR ends_at > ? ORDER BY id", time.time())
        return [turn for turn in found if turn.is_open]

    def at_work(self) -> Turn | None:
        """The turn that answers for a write which no tool claims."""
        open_turns = self.open()
        announced = [turn for turn in open_turns if turn.origin != Origin.WRITE]
        clause = "session = ? AND is_pending AND ends_at > ? ORDER BY id"
        pending = self._where(clause, self._session(), time.time() - PENDING_SECONDS)
        return next(reversed(announced or pending or open_turns), None)

    def last_start(self) -> float:
        return float(self._store.value("SELECT max(started_at) FROM turns") or 0)

    def first_start(self) -> float | None:
        start: float | None = self._store.value("SELECT min(started_at) FROM turns")
        return start

    def last_edit_before_latest(self) -> int:
        """The id of the last edit that was recorded before the latest turn began."""
        return int(self._store.value("SELECT since FROM turns ORDER BY id DESC LIMIT 1") or 0)

    def exists(self, turn: int) -> bool:
        return bool(self._where("id = ?", turn))

    def ends(self) -> dict[int, float]:
        """When each turn of any session ended, or else began. Oldest first."""
        sql = "SELECT id, coalesce(ends_at, started_at) FROM turns ORDER BY id"
        return dict(self._store.rows(sql))

    def has_ended_since(self, moment: float) -> bool:
        return bool(self._where("ends_at BETWEEN ? AND ? LIMIT 1", moment, time.time()))

    def last_of_chats(self, since: float) -> list[int]:
        """Each conversation's last turn, if it ended after this time."""
        sql = "SELECT max(id) FROM turns WHERE origin = ? AND ends_at > ? GROUP BY assistant, chat"
        return [turn for (turn,) in self._store.rows(sql, Origin.HOOK, since)]

    def gaps(self) -> dict[int, dict[str, str]]:
        """For the turns that have any, the paths that could not be checked, with the cause."""
        rows = self._store.rows("SELECT id, gaps FROM turns WHERE gaps IS NOT NULL")
        return {turn: json.loads(gaps) for turn, gaps in rows}

    def begin(
        self,
        request: str | None,
        origin: Origin,
        *,
        chat: Chat | None = None,
        key: str | None = None,
        selection: str | None = None,
    ) -> Turn:
        """End the open turns and start another."""
        for turn in self.open():
            self.change(turn.id, ends_at=time.time(), is_stopped=turn.assistant is None)
        now, store = time.time(), self._store
        store.announce()
        turn_id = store.insert(
            """INSERT INTO turns
            (session, request, origin, assistant, chat, key, selection, tree, started_at, ends_at,
            since)
            VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, (SELECT coalesce(max(id), 0) FROM edits))""",
            *(self._session(), request if request and request.strip() else None, origin),
            *(*(chat or (None, None)), key, selection, store.get("tree"), now),
            now + QUIET_SECONDS if origin == Origin.WRITE else None,
        )
        if chat and self._where("assistant = ? AND reports_tools LIMIT 1", chat.assistant):
            self.change(turn_id, reports_tools=True)
        self.note_gaps(turn_id)
        return self.get(turn_id)

    def note_gaps(self, turn: int) -> None:
        """What the snapshot lacks now cannot be checked in this turn."""
        self.add_gaps(turn, outline(json.loads(self._store.get("gaps") or "{}")))

    def add_gaps(self, turn: int, found: Mapping[str, str]) -> None:
        if found:
            stored = self._store.value("SELECT gaps FROM turns WHERE id = ?", turn)
            if (merged := {**(known := json.loads(stored or "{}")), **found}) != known:
                self.change(turn, gaps=json.dumps(merged))

    def stop(self, turn: int, *, is_pending: bool = False) -> None:
        self.change(turn, ends_at=time.time(), is_stopped=True, is_pending=is_pending)

    def reopen(self, turn: Turn) -> None:
        """Its assistant is still at work, so the turns begun meanwhile ran beside it."""
        self.change(turn.id, ends_at=None, is_stopped=False, is_pending=False)
        if not turn.is_stopped:
            for later in self._where("id > ?", turn.id):
                self.outdate(later.id)

    def set_request(self, turn: int, request: str) -> None:
        text = request.strip() or None
        if self.get(turn).request != text:
            self.change(turn, request=text)
            self.outdate(turn)
            Entries(self._store).forget_asking(turn)

    def change(self, turn: int, **fields: object) -> None:
        columns = ", ".join(f"{name} = ?" for name in fields)
        self._store.rows(f"UPDATE turns SET {columns} WHERE id = ?", *fields.values(), turn)
        self._store.announce()

    def outdate(self, turn: int) -> None:
        """Have the turn judged again."""
        self._store.rows("UPDATE turns SET edition = edition + 1 WHERE id = ?", turn)
        self._store.announce()

    def has_hooks(self, since: float, until: float) -> bool:
        """Whether a hook started a turn in this time, in any session."""
        clause = "origin = ? AND started_at BETWEEN ? AND ? LIMIT 1"
        return bool(self._where(clause, Origin.HOOK, since, until))

    def new_session(self) -> None:
        for turn in self.open():
            self.stop(turn.id)
        Claims(self._store).clear()
        self._store.set("session", self._session() + 1)
        self._store.announce()

    def _session(self) -> int:
        return int(self._store.get("session") or 1)

    def _where(self, clause: str, *values: object) -> list[Turn]:
        sql = f"SELECT {', '.join(Turn._fields)} FROM turns WHERE {clause}"
        return list(map(Turn._make, self._store.rows(sql, *values)))
