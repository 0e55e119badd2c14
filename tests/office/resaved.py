"""Review Office files against an unchanged re-save by their library and by LibreOffice.

    python -m tests.office.resaved FOLDER... --cache DIR

These programs do drop things, so an alarm is printed for a person to judge. The exit status is 1
only if a review raised, broke a guarantee, or reverted to a file that the library cannot load.
"""

import argparse
import hashlib
import re
import tempfile
from collections import Counter
from pathlib import Path

import undrift
from tests.office import programs
from tests.office.checks import broken_guarantees, describe

REQUEST = "Open the file and save it again"
HOSTILE = re.compile(r"fuzz|crash|\bcve|\bofz|forcepoint|(^|/)fail/", re.IGNORECASE)
BATCH = 25  # files for one start of LibreOffice


def by_library(files):
    return [_resave(name, data) for name, data in files]


PROGRAMS = {"library": by_library, "libreoffice": programs.through_libreoffice}


def main(arguments=None):
    options = _parse(arguments)
    paths = [path for folder in options.folders for path in _documents(folder)]
    if not paths:
        raise SystemExit("these folders hold no Office file")
    failed = False
    with tempfile.TemporaryDirectory() as scratch:
        for program in options.program or PROGRAMS:
            outcomes = () if options.fill else ("with alarms", "not checked", "broken")
            totals = Counter(dict.fromkeys(("files", *outcomes), 0))
            for path, saved in _resaved(paths, program, options.cache or Path(scratch)):
                totals["files"] += 1
                if not saved:
                    totals["not opened by the program"] += 1
                elif not options.fill:
                    notes = list(check(path.name, path.read_bytes(), saved))
                    totals.update({outcome for outcome, _ in notes})
                    if notes:
                        print(f"{path} ({program})", *(text for _, text in notes), sep="\n  ")
            print(f"{program}:", ", ".join(f"{count} {what}" for what, count in totals.items()))
            failed |= totals["broken"] > 0
    return int(failed)


def check(name, original, saved):
    """What to tell about one pair: the total that it counts in, and a line of text."""
    before, after = {name: original}, {name: saved}
    try:
        report = undrift.review(before, after, REQUEST)
        result = report.to_dict()
        for entry in result["findings"]:
            if entry["severity"] != "info":
                yield "with alarms", describe(entry)
        for file in result["unchecked"]:
            yield "not checked", f"not checked: {file['reason']}"
        for guarantee in broken_guarantees(report, before, after):
            yield "broken", f"BROKEN: {guarantee}"
        if not _load_error(name, original) and not _load_error(name, saved):
            for entry in result["findings"] + result["explained"]:
                if error := _load_error(name, report.revert([entry["id"]]).get(name, b"")):
                    yield "broken", f"BROKEN: {error} after reverting {describe(entry)}"
    except Exception as error:  # one file must not end the run
        yield "broken", f"BROKEN: the review raised {error!r}"


def _documents(folder):
    return sorted(
        path
        for path in folder.rglob("*")
        if path.suffix.lower() in programs.SUFFIXES
        and path.is_file()
        and not HOSTILE.search(path.relative_to(folder).as_posix())
    )


def _resaved(paths, program, cache):
    """Each path with its re-saved bytes, which are empty if the program could not open it."""
    (cache / program).mkdir(parents=True, exist_ok=True)
    for start in range(0, len(paths), BATCH):
        stored = {
            path: cache / program / f"{hashlib.sha1(path.read_bytes()).hexdigest()[:8]}-{path.name}"
            for path in paths[start : start + BATCH]
        }
        missing = [path for path in stored if not stored[path].exists()]
        results = PROGRAMS[program]([(path.name, path.read_bytes()) for path in missing])
        for path, data in zip(missing, results, strict=True):
            stored[path].write_bytes(data or b"")
        yield from ((path, stored[path].read_bytes()) for path in stored)


def _resave(name, data):
    try:
        return programs.save(programs.load(name, data))
    except Exception:  # the libraries have no error type of their own for a file they reject
        return None


def _load_error(name, data):
    try:
        programs.load(name, data)
    except Exception as error:
        return repr(error)
    return None


def _parse(arguments):
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folders", nargs="+", type=Path)
    parser.add_argument("--cache", type=Path, help="keep the re-saved files in this folder")
    parser.add_argument("--program", choices=PROGRAMS, action="append", help="default: both")
    parser.add_argument("--fill", action="store_true", help="fill the cache and review nothing")
    return parser.parse_args(arguments)


if __name__ == "__main__":
    raise SystemExit(main())
