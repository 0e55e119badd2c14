"""Changes to a file as a whole: its presence, encoding, line ends and mode."""

from __future__ import annotations

from collections.abc import Iterator

from undrift.engine.diff.model import FilePair, Op
from undrift.engine.formats import paths
from undrift.engine.judge.items import Case, Item, Verdict, explained, grouped
from undrift.engine.judge.phrases import spell_out
from undrift.engine.report.kinds import Kind
from undrift.engine.report.model import Severity
from undrift.engine.report.patch import Facet
from undrift.engine.request.reader import Request
from undrift.engine.request.vocabulary import Intent
from undrift.engine.text.decoding import Codec

_PROTECTED = Verdict(Severity.ERROR, "The settings protect this path")
_SHRUNK = 0.6
_SHRINKING = (Intent.REMOVE, Intent.MOVE, Intent.REPLACE, Intent.REWORK, Intent.FORMAT)


def judge_presence(case: Case) -> None:
    """A file comes or goes with the requested part of its content, or else with the rest."""
    holders = [
        (place.file, item)
        for item in case.items
        for change in (*item.changes, *item.adopted)
        for place in ((change.old, change.new) if change.op is Op.MOVE else (change.main,))
        if (place.file.created or place.file.deleted) and not change.move
    ]
    by_file = grouped(holders, lambda holder: holder[0])
    for file in case.diff.files:
        if file in by_file:
            owner = min((item for _, item in by_file[file]), key=lambda item: item.is_alarm)
            owner.facets.append((file.path, Facet.PRESENCE))
        elif file.created or file.deleted:
            case.add(_empty_file(case, file))


def _empty_file(case: Case, file: FilePair) -> Item:
    kind, fate = (Kind.FILE_ADDED, "created") if file.created else (Kind.FILE_DELETED, "deleted")
    verdict = _verdict(case, file.path, Severity.INFO, "The request does not mention this file")
    return Item(kind, [], verdict, f"Empty file {file.path} {fate}", [(file.path, Facet.PRESENCE)])


def judge_codec(case: Case, path: str, old: Codec, new: Codec) -> None:
    if (old.encoding, old.bom) != (new.encoding, new.bom):
        garbled = (
            i for i in case.items if i.kind is Kind.ENCODING and i.changes and i.file.path == path
        )
        message = f"{path}: encoding {_encoding(old)} became {_encoding(new)}"
        item = next(garbled, None) or case.add(
            Item(Kind.ENCODING, [], _codec_verdict(case, path), message)
        )
        item.facets.append((path, Facet.ENCODING))
    if old.newline != new.newline:
        message = f"{path}: line ends {spell_out(old.newline)} became {spell_out(new.newline)}"
        case.add(
            Item(Kind.LINE_ENDS, [], _codec_verdict(case, path), message, [(path, Facet.NEWLINE)])
        )


def judge_modes(case: Case) -> Iterator[Item]:
    context = case.surroundings.context
    for path, old in sorted(context.modes_before.items()):
        new = context.modes_after.get(path, old)
        if new == old or case.surroundings.settings.ignored.match(path):
            continue
        gains_execute = new & ~old & 0o111
        severity = Severity.INFO if gains_execute else Severity.WARNING
        verdict = _verdict(
            case, path, severity, "The request does not mention permissions", Intent.PERMISSIONS
        )
        message = f"{path}: mode {old & 0o7777:o} became {new & 0o7777:o}"
        yield Item(Kind.FILE_MODE, [], verdict, message, [(path, Facet.MODE)])


def judge_whole(case: Case, path: str, fate: str, cause: str) -> Item:
    """A file that cannot be looked into is never explained, since nobody knows what changed."""
    is_named = case.request is not None and case.request.asked.names_path(path)
    is_lost = (
        fate == "deleted"
        and case.request
        and not is_named
        and not case.request.wants(Intent.REMOVE, Intent.MOVE)
    )
    verdict = Verdict(
        Severity.WARNING if is_lost else Severity.INFO, f"Its content was not compared: {cause}"
    )
    if case.surroundings.settings.protected.match(path):
        verdict = _PROTECTED
    kind = {"created": Kind.FILE_ADDED, "deleted": Kind.FILE_DELETED}.get(fate, Kind.FILE_CHANGED)
    return Item(kind, [], verdict, f"{path} {fate}", [(path, Facet.BYTES)])


def flag_shrinking(case: Case, whole: Item, old: bytes, new: bytes) -> None:
    """Of a text that was not compared, its size alone may show that much is lost."""
    may_shrink = not case.request or case.request.wants(*_SHRINKING)
    if len(new) < _SHRUNK * len(old) and not may_shrink and not whole.is_alarm:
        whole.message = f"{whole.facets[0][0]} is {1 - len(new) / len(old):.0%} shorter"
        reason = "Its content was not compared, and the request asks for no removal"
        whole.verdict = Verdict(Severity.WARNING, reason)


def claim_lock_files(case: Case) -> None:
    """A lock file is generated, so it is one change, and is as explained as its manifest."""
    locks = (change for change in case.open_changes if paths.is_lock_file(change.main.path))
    for path, changes in grouped(locks, lambda change: change.main.path).items():
        verdict = explained("A lock file follows from the dependencies")
        case.add(Item(Kind.DEPENDENCY_CHANGED, changes, verdict, f"{path} regenerated"))


def judge_lock_files(case: Case) -> None:
    items = [item for item in case.items if item.kind is Kind.DEPENDENCY_CHANGED and item.changes]
    locks = [item for item in items if paths.is_lock_file(item.file.path)]
    declared = [item for item in items if item not in locks]
    if declared and all(item.is_alarm for item in declared):
        case.merge([[declared[0], *locks]])
    elif not declared and not (case.request and case.request.wants(Intent.DEPENDENCIES)):
        for lock in locks:
            lock.verdict = Verdict(Severity.INFO, "No declared dependency changed with it")


def _codec_verdict(case: Case, path: str) -> Verdict:
    return _verdict(
        case, path, Severity.WARNING, "The request does not ask for a conversion", Intent.ENCODING
    )


def _verdict(
    case: Case, path: str, severity: Severity, reason: str, intent: Intent | None = None
) -> Verdict:
    request: Request | None = case.request
    if case.surroundings.settings.protected.match(path):
        return _PROTECTED
    if request is None:
        return Verdict(Severity.INFO, "The request is not known")
    if request.wants(intent) if intent else request.asked.names_path(path):
        return explained("The request asks for it")
    return Verdict(severity, reason)


def _encoding(codec: Codec) -> str:
    return codec.encoding.upper() + " with a byte order mark" * codec.bom


def ignore(path: str, fate: str) -> Item:
    verdict = explained("The settings ignore this path")
    return Item(Kind.FILE_CHANGED, [], verdict, f"{path} {fate}", [(path, Facet.BYTES)])
