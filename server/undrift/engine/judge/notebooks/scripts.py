"""A notebook's code cells as one script and its other cells as one text, and the way back."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import accumulate

from rapidfuzz.distance import Postfix, Prefix

from undrift.engine.diff.model import FilePair
from undrift.engine.formats.base import Range
from undrift.engine.formats.notebooks import Cell, Notebook, read_notebook
from undrift.engine.judge.case import Case


class Script:
    """The cells of one sort in one version."""

    def __init__(self, notebook: Notebook, *, is_code: bool) -> None:
        self._all = notebook.cells
        self.cells = [cell for cell in notebook.cells if cell.is_code == is_code]
        # The first line tells the readers which language it is.
        head = f"#!/usr/bin/env {notebook.language}\n" if is_code else ""
        self._end = "\n" if is_code else "\n\n"
        texts = [cell.text + self._end for cell in self.cells]
        self.content = head + "".join(texts)
        self._starts = list(accumulate(map(len, texts), initial=len(head)))

    def spans(self, where: Range) -> Iterator[Range]:
        """Where some of its text is in the notebook, cell by cell."""
        if not self.cells:
            yield Range(self._all[0].range.start, self._all[0].range.start)
        for number in self._cells_in(where):
            start = self._starts[number]
            yield self.cells[number].span(max(where.start - start, 0), max(where.end - start, 0))

    def edits(self, where: Range, text: str, old: Script) -> Iterator[tuple[Range, str]]:
        """The edits of the notebook that put `text` in a place. Each leaves it a valid one."""
        is_between_cells = where.start in self._starts
        while is_between_cells and (cell := old.cell_that_starts(text)):
            yield self._inserted(cell, self._starts.index(where.start))
            text = text[len(cell.text + self._end) :]
        numbers, above = self._cells_in(where), self._cells_in(Range(where.start - 1, where.start))
        if is_between_cells and not where.size and above:
            numbers = above if old.continues(self.cells[above[0]], text) else numbers
        for number in numbers:
            cell, start = self.cells[number], self._starts[number]
            whole = cell.text + self._end
            result = (
                whole[: max(where.start - start, 0)] + text + whole[max(where.end - start, 0) :]
            )
            text = ""
            if not result and len(self._all) > 1:
                yield self._removed(cell)
            elif result != whole:
                yield _smallest_edit(cell, result.removesuffix(self._end))

    def cell_that_starts(self, text: str) -> Cell | None:
        return next((cell for cell in self.cells if text.startswith(cell.text + self._end)), None)

    def continues(self, other: Cell, text: str) -> bool:
        """Whether `text` stood in a cell that began as the other one does."""
        head = other.text.partition("\n")[0]
        return any(c.text.startswith(head) and text in c.text + self._end for c in self.cells)

    def _cells_in(self, where: Range) -> range:
        first, last = (
            min(max(bisect_right(self._starts, offset) - 1, 0), len(self.cells) - 1)
            for offset in (where.start, max(where.end - 1, where.start))
        )
        return range(max(first, 0), last + 1)

    def _inserted(self, cell: Cell, number: int) -> tuple[Range, str]:
        """Before the cell with that number, or after the last one."""
        saved = cell.content[cell.range.start : cell.range.end]
        ahead = cell.content[: cell.range.start]
        indent = ahead[len(ahead.rstrip()) :]
        if number < len(self.cells):
            start = self.cells[number].range.start
            return Range(start, start), f"{saved},{indent}"
        end = (self.cells or self._all)[-1].range.end
        return Range(end, end), f",{indent}{saved}"

    def _removed(self, cell: Cell) -> tuple[Range, str]:
        """With the comma after it. The last cell has none, and only loses its text."""
        number = self._all.index(cell)
        if number + 1 == len(self._all):
            return _smallest_edit(cell, "")
        return Range(cell.range.start, self._all[number + 1].range.start), ""


@dataclass(frozen=True)
class NotebookPair:
    file: FilePair
    old: Notebook
    new: Notebook

    def scripts(self) -> dict[str, tuple[Script, Script]]:
        """By the path under which they are reviewed."""
        return {
            path: (Script(self.old, is_code=is_code), Script(self.new, is_code=is_code))
            for path, is_code in ((self.file.path, True), (f"{self.file.path}.md", False))
        }

    @property
    def has_other_source(self) -> bool:
        return any(old.content != new.content for old, new in self.scripts().values())


def notebooks_of(case: Case) -> list[NotebookPair]:
    """The touched ones that are valid in both versions."""
    return case.once(_notebooks)


def _notebooks(case: Case) -> list[NotebookPair]:
    files = (file for file in case.changes_by_file if file.path.endswith(".ipynb"))
    read = (
        (f, read_notebook(f.old.source.content), read_notebook(f.new.source.content)) for f in files
    )
    return [NotebookPair(file, old, new) for file, old, new in read if old and new]


def _smallest_edit(cell: Cell, text: str) -> tuple[Range, str]:
    head = Prefix.similarity(cell.text, text)
    tail = Postfix.similarity(cell.text[head:], text[head:])
    return cell.rewritten(head, len(cell.text) - tail, text[head : len(text) - tail])
