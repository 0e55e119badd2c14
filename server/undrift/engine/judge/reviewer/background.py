"""What the reviewer needs beside the diff: the conversation, written rules and source files."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

from undrift.engine.diff.model import FilePair
from undrift.engine.formats import paths
from undrift.engine.judge.case import Case
from undrift.engine.request.limits import binding_lines, rule_files
from undrift.engine.text.decoding import decode
from undrift.engine.text.secrets import masked

# All sizes are in characters.
_MAX_REQUEST = 20_000
_MAX_LAST_MESSAGE, _MAX_MESSAGE, _MAX_EARLIER = 4_000, 500, 6_000
_MAX_RULES = 1_500
_MAX_SOURCES = 30_000

_MAX_NAMED, _MAX_UNNAMED, _MAX_PASSED = 10, 2, 200
_SEARCHES, _HITS_PER_SEARCH = 4, 5
# The share of a new text's words that a file must hold to count as its source.
_MIN_SHARED = 0.15
_PATH = re.compile(r"(?<![\w./-])[\w./-]{1,200}\.[A-Za-z]\w{0,9}\b")
_TELLING_WORD = re.compile(r"\w{4,}")


def withheld(case: Case, path: str) -> str | None:
    """Why this file must not be sent, if so."""
    settings, withholds = case.inputs.settings, case.inputs.context.withholds
    if paths.is_secret(path):
        return "it holds secrets"
    is_excluded = settings.unreviewed.match(path) or settings.ignored.match(path)
    if is_excluded or (withholds and withholds(path)):
        return "the settings exclude it"
    return None


def request(case: Case) -> str:
    return _shortened(case.inputs.request or "", _MAX_REQUEST)


def earlier_messages(case: Case) -> list[str]:
    """As many of the latest as fit, oldest first. The last is what the request replies to."""
    kept, room = list[str](), _MAX_EARLIER
    for message in reversed(case.inputs.context.earlier_prompts):
        text = _shortened(message, _MAX_MESSAGE if kept else _MAX_LAST_MESSAGE)
        if (room := room - len(text)) < 0:
            break
        kept.append(text)
    return kept[::-1]


def project_rules(case: Case) -> Iterator[tuple[str, str]]:
    """Of a long file, only the lines that forbid or demand something."""
    room, seen = _MAX_RULES, set()
    for path in rule_files(file.path for file in case.diff.files):
        text = masked(_read(case, path)).strip()
        lines = text.splitlines() if len(text) <= room else binding_lines(text)
        kept = []
        for line in lines:
            if line.strip() and line not in seen and len(line) <= room:
                kept.append(line)
                seen.add(line)
                room -= len(line)
        if kept:
            yield path, "\n".join(kept)


def sources(case: Case, files: Sequence[FilePair]) -> dict[str, str]:
    """Untouched files that the work may have been converted, summed up or translated from."""
    if not (case.is_about_documents or any(file.created for file in files)):
        return {}
    mentioned = dict.fromkeys(path.removeprefix("./") for path in _PATH.findall(request(case)))
    found = _untouched(case, list(mentioned)[:_MAX_NAMED])
    if case.is_about_documents:
        found |= _alike(case, files)
    kept, room = {}, _MAX_SOURCES
    for path, text in found.items():
        if len(text) <= room:
            kept[path], room = text, room - len(text)
    return kept


def _alike(case: Case, files: Sequence[FilePair]) -> dict[str, str]:
    """The files that share the most words with what the turn wrote."""
    words = set().union(
        *(_words(f.new.source.content) - _words(f.old.source.content) for f in files)
    )
    candidates = sorted(case.surroundings.untouched)[:_MAX_PASSED]
    # A translation may share no word with the one or two files that came with it.
    given = candidates if len(candidates) <= _MAX_UNNAMED else []
    if (others := case.inputs.context.files) and any(file.created for file in files):
        # Numbers and names come through a translation unchanged.
        rarest = sorted(words, key=lambda word: (word.isalpha(), word.islower(), -len(word), word))
        for word in rarest[:_SEARCHES]:
            candidates = [*candidates, *sorted(others.search(word, _HITS_PER_SEARCH))]
    texts = _untouched(case, candidates)
    shares = {path: len(words & _words(text)) / max(len(words), 1) for path, text in texts.items()}
    best = sorted(texts, key=lambda path: (-shares[path], path))[:_MAX_UNNAMED]
    return {path: texts[path] for path in best if shares[path] >= _MIN_SHARED or path in given}


def _untouched(case: Case, candidates: Sequence[str]) -> dict[str, str]:
    inside = (path for path in candidates if not path.startswith("/") and ".." not in path)
    texts = {path: _read(case, path) for path in inside if path not in case.surroundings.touched}
    return {path: text for path, text in texts.items() if 0 < len(text) <= _MAX_SOURCES}


def _read(case: Case, path: str) -> str:
    text = None if withheld(case, path) else decode(case.inputs.read_before(path) or b"")
    return text.content if text else ""


def _words(text: str) -> set[str]:
    return set(_TELLING_WORD.findall(text))


def _shortened(message: str, size: int) -> str:
    """Masked first, since a secret that is cut in two is no longer recognised."""
    text = masked(message).strip()
    return text if len(text) <= size else f"{text[: size // 2]} […] {text[-(size // 2) :]}"
