"""Hands a turn that is slow to judge to a background process, so that nobody waits for it."""

from __future__ import annotations

import json
import math
import threading
import time
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import closing
from pathlib import Path
from typing import TypeVar

from undrift.workspace.store.database import Store
from undrift.workspace.store.jobs import POLL_SECONDS, Job

# A small file takes about 5 milliseconds, so more than these are not even tried.
MAX_EDITS = 600
# How many times as long a turn is waited for, while it gets hardly any of the processor.
BUSY_FACTOR = 3

_KEY = "deferred_turns"
_T = TypeVar("_T")


class Deferrals:
    def __init__(self, root: Path, store: Store) -> None:
        self._store, self._job, self._is_worker = store, Job("judge", root, store), False

    def turns(self) -> list[int]:
        return list(json.loads(self._store.get(_KEY) or "[]"))

    def attempt(self, turn: int, edits: int, judge: Callable[[], _T], seconds: float) -> _T | None:
        """What `judge` gives within this time, or else None, and the turn is deferred."""
        if turn not in self.turns():
            if math.isinf(seconds):
                return judge()
            if edits <= MAX_EDITS and _ends_in_time(future := _in_thread(judge), seconds):
                return future.result()
        with self._store.writing():
            self._store.set(_KEY, json.dumps(sorted({*self.turns(), turn})))
            if not self._job.is_busy():
                self._job.launch()
        return None

    def wait(self, turn: int) -> None:
        """Until the background process has done this turn, if it has it."""
        while not self._is_worker and turn in self.turns() and self._job.is_busy():
            time.sleep(POLL_SECONDS)

    def work(self, judge_all: Callable[[], object]) -> None:
        """The background process."""
        self._is_worker = True
        with closing(self._job.lock()) as lock:
            while True:
                taken = self.turns()
                judge_all()
                with self._store.writing():
                    left = [turn for turn in self.turns() if turn not in taken]
                    self._store.set(_KEY, json.dumps(left))
                    self._store.announce()
                    if not left:
                        lock.close()
                        return


def _ends_in_time(future: Future[_T], seconds: float) -> bool:
    """On a busy machine a small turn is slow too, and handing it over would only delay it more."""
    began = time.process_time()
    for _ in range(BUSY_FACTOR):
        if wait([future], seconds).done:
            return True
        if time.process_time() - began >= seconds / BUSY_FACTOR:
            break
    return False


def _in_thread(work: Callable[[], _T]) -> Future[_T]:
    """Unlike an executor's, this thread does not keep the process from ending."""
    future: Future[_T] = Future()

    def run() -> None:
        try:
            future.set_result(work())
        except BaseException as error:
            future.set_exception(error)

    threading.Thread(target=run, daemon=True).start()
    return future
