"""Open an Office file in another program, and save it unchanged."""

import io
import subprocess
import tempfile
import warnings
import zipfile
from pathlib import Path

import docx
import openpyxl
import pptx

SUFFIXES = (".docx", ".xlsx", ".xlsm", ".pptx")


def load(name, data):
    """The file as python-docx, openpyxl or python-pptx holds it."""
    suffix, stream = Path(name).suffix.lower(), io.BytesIO(data)
    if suffix == ".docx":
        return docx.Document(stream)
    if suffix == ".pptx":
        return pptx.Presentation(stream)
    with warnings.catch_warnings(action="ignore"):  # of the extensions that it drops
        book = openpyxl.load_workbook(stream, rich_text=True)
    if suffix == ".xlsm":  # as `keep_vba` does, whose archive complains when it is collected
        book.vba_archive = zipfile.ZipFile(stream)
    return book


def save(document):
    stream = io.BytesIO()
    document.save(stream)
    return stream.getvalue()


def through_libreoffice(files):
    """Each `(name, data)` as LibreOffice saves it again, or None where it cannot open it."""
    with tempfile.TemporaryDirectory() as folder:
        root = Path(folder)
        paths = [root / f"{n}{Path(name).suffix.lower()}" for n, (name, _) in enumerate(files)]
        for path, (_, data) in zip(paths, files, strict=True):
            path.write_bytes(data)
        for suffix in SUFFIXES:
            _convert([path for path in paths if path.suffix == suffix], root)
        saved = (root / "saved" / path.name for path in paths)
        return [path.read_bytes() if path.exists() else None for path in saved]


def _convert(paths, root):
    """One start serves many files. A crash ends it, so it starts again after the culprit."""
    while paths:
        command = [
            *("timeout", "--signal=KILL", str(60 + 10 * len(paths))),  # ends its children too
            *("soffice", f"-env:UserInstallation={(root / 'profile').as_uri()}", "--headless"),
            *("--convert-to", paths[0].suffix[1:], "--outdir", root / "saved", *paths),
        ]
        done = subprocess.run(command, capture_output=True, text=True)
        if done.returncode == 127:
            raise SystemExit("LibreOffice is needed, and soffice is not on PATH")
        saved = [n for n, path in enumerate(paths) if (root / "saved" / path.name).exists()]
        paths = paths[max(saved, default=-1) + 2 :]
