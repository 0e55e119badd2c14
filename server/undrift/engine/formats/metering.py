"""Stops a tree-sitter parse that takes too much work. It counts steps, so every run agrees."""

from __future__ import annotations

from functools import partial
from typing import NamedTuple

import tree_sitter

from undrift.engine.formats.stack import on_deep_stack

# A step is 100 operations of the parser. It takes about 70 microseconds, and ordinary code has
# one for every 200 characters, minified code for every 40.
MAX_STEPS = 15_000
WORK_PER_STEP = 100
# Freeing the parser takes a frame of 96 bytes for every two characters of `/*/*/*`.
_STACK_PER_CHARACTER = 100
# Scanners look ahead, some to the end of the file for every token. So reading is work too.
_CHUNK = 1024
_CHUNKS_PER_STEP = 5
# Only the parser's log tells that it is recovering from errors, and logging is ten times as slow
# as parsing. So one step in many is watched, and sooner where the parser hardly moves.
_MESSAGES_PER_STEP = 40
_UNWATCHED_STEPS, _UNWATCHED_SLOW_STEPS, _FIRST_SLOW_STEPS = 1500, 16, 4
_SLOW, _CRAWLING = 80, 22  # characters in a step
_RECOVERY = ("detect_error", "recover_to_previous", "skip_token")
# Errors in a row take longer and longer, the more so the denser they are. And a parser that crawls
# is keeping many readings open, which it pays for at the end, where it cannot be stopped.
# These rates stop the worst texts that fuzzing found within about a second.
_RECOVERY_GROWTH, _DENSITY_GROWTH, _CRAWL_GROWTH = 2, 0.005, 0.1


class UnparsableError(Exception):
    """The grammar must not be run on this text. The message says why."""

    def __init__(self, reason: str, steps: float = 0) -> None:
        super().__init__(reason)
        self.reason, self.steps = reason, steps


class Parse(NamedTuple):
    tree: tree_sitter.Tree
    steps: float


def parse(
    grammar: tree_sitter.Language, text: bytes, edited: tree_sitter.Tree | None = None
) -> Parse:
    """The tree of `text`, with the unchanged parts of `edited` reused."""
    meter = _Meter(text)
    tree = on_deep_stack(partial(meter.parse, grammar, edited), _STACK_PER_CHARACTER * len(text))
    if tree is None:
        raise UnparsableError("parsing it takes too much work", meter.steps)
    return Parse(tree, meter.steps)


class _Meter:
    def __init__(self, text: bytes) -> None:
        self._text, self._end = text, len(text.rstrip()) - _SLOW
        self.steps = 0.0
        self._offset = self._errors = self._steps_with_errors = self._crawled = 0
        self._slow = _UNWATCHED_SLOW_STEPS - _FIRST_SLOW_STEPS
        self._next_watch = self._plain_until = float(_UNWATCHED_STEPS)
        self._is_watching = self._is_recovering = self._paused = self._done = False

    def parse(
        self, grammar: tree_sitter.Language, edited: tree_sitter.Tree | None
    ) -> tree_sitter.Tree | None:
        """The parser has to be freed on this stack, so nothing that leaves may refer to it."""
        parser = tree_sitter.Parser(grammar)
        parse = partial(parser.parse, old_tree=edited) if edited else parser.parse
        while self.steps <= MAX_STEPS:
            # A logger can be set only between calls. The next call goes on where this one paused.
            if self._is_watching:
                parser.logger = self._log
            else:
                del parser.logger
            self._paused = False
            try:
                tree = parse(self._read, progress_callback=self._must_pause)
            except ValueError:
                if not self._paused:
                    raise
            else:
                self._done = True
                return tree if self.steps <= MAX_STEPS else None
        return None

    def _read(self, offset: int, _point: object) -> bytes:
        if not self._done:  # a finished tree reads its nodes' text through here
            self.steps += 1 / _CHUNKS_PER_STEP
        return self._text[offset : offset + _CHUNK] if self.steps <= MAX_STEPS else b""

    def _log(self, _kind: object, message: str) -> None:
        self.steps += 1 / _MESSAGES_PER_STEP
        if message.startswith(_RECOVERY):
            self._is_recovering = True
            self._errors += message.startswith(_RECOVERY[0])

    def _must_pause(self, offset: int, _has_error: bool) -> bool:
        progress, self._offset = offset - self._offset, offset
        self.steps += 1
        if (
            progress >= _SLOW and self.steps < self._plain_until
        ):  # nearly always, so it is kept short
            self._crawled = 0
            return False
        was_watching = self._is_watching
        is_reading = offset < self._end  # balancing the finished tree takes steps too
        if self._is_recovering:
            self._steps_with_errors += 1
        elif was_watching:
            self._slow = self._steps_with_errors = 0
            self._next_watch = self.steps + _UNWATCHED_STEPS
        elif is_reading:
            self._slow += progress < _SLOW
        self._crawled = self._crawled + 1 if is_reading and progress < _CRAWLING else 0
        growth = _RECOVERY_GROWTH + _DENSITY_GROWTH * self._errors**3
        self.steps += growth * self._steps_with_errors + _CRAWL_GROWTH * self._crawled
        self._errors, self._is_recovering = 0, False
        is_due = self.steps >= self._next_watch or self._slow >= _UNWATCHED_SLOW_STEPS
        self._is_watching = is_due and is_reading
        self._plain_until = 0 if self._is_watching else min(self._next_watch, MAX_STEPS)
        self._paused = self.steps > MAX_STEPS or was_watching != self._is_watching
        return self._paused
