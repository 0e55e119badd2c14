"""Cuts lines that came or went into the pieces that a person would accept or reject alone."""

from __future__ import annotations

import re
from collections.abc import Sequence

from undrift.engine.diff.atoms import Atom
from undrift.engine.formats.base import Family, Role, Structure
from undrift.engine.text.tokens import indent_of, open_code_brackets

_CONTINUES = re.compile(
    r"\s*([)\]}{.]|</|&&|\|\||(end|fi|done|esac|else|elif|elsif|except|finally|catch|rescue)\b)"
)


def cut(structure: Structure, atoms: Sequence[Atom]) -> list[list[Atom]]:
    """Statements, definitions, comments and records, each with its share of the blank lines."""
    pieces: list[list[Atom]] = []
    blanks: list[Atom] = []
    blanks_lead = bool(atoms) and not atoms[0].text.strip()
    current = _Piece(structure, None)
    for atom in atoms:
        if atom.block is not None:
            pieces += [blanks, [atom]]
            blanks, current = [], _Piece(structure, None)
        elif not atom.text.strip():
            (pieces[-1] if current.first and not blanks_lead else blanks).append(atom)
            current.saw_blank = True
        elif current.takes(atom):
            pieces[-1] += [*blanks, atom]
            blanks = []
        else:
            pieces.append([*blanks, atom])
            blanks, current = [], _Piece(structure, atom)
    if blanks and current.first:
        pieces[-1] += blanks
    elif blanks:
        pieces.append(blanks)
    return [piece for piece in pieces if piece]


class _Piece:
    def __init__(self, structure: Structure, first: Atom | None) -> None:
        self.first, self.saw_blank, self._family = first, False, structure.family
        self._open = self._unit_end = 0
        if first is not None:
            self._count(first)
            start = first.range.start + len(indent_of(first.text))
            starting = (u for u in structure.units_at(start) if u.range.start >= first.range.start)
            unit = next(starting, None)
            self._unit_end = unit.range.end if unit else 0

    def takes(self, atom: Atom) -> bool:
        taken = self._belongs(atom)
        if taken:
            self._count(atom)
        self.saw_blank = False
        return taken

    def _belongs(self, atom: Atom) -> bool:
        if self.first is None:
            return False
        if atom.range.start < self._unit_end or atom.role is Role.STRING:
            return True
        if self._family is Family.PROSE:
            return False
        if self.first.role is Role.COMMENT and not self._unit_end:
            return atom.role is Role.COMMENT and not self.saw_blank
        depth = len(indent_of(atom.text)) - len(indent_of(self.first.text))
        continues = _CONTINUES.match(atom.text) is not None
        return depth > 0 or (depth == 0 and (continues or self._open > 0))

    def _count(self, atom: Atom) -> None:
        if atom.role is Role.BODY:
            self._open += open_code_brackets(atom.body)
