"""The text of any file, be it an Office file or plain. Only an Office file loads the readers."""

from __future__ import annotations

from contextlib import suppress

from undrift.engine.formats import paths
from undrift.engine.office.errors import DamagedError, UnreadableError
from undrift.engine.text.decoding import Text, decode, decode_pair

_ZIP = b"PK\x03\x04"
# Office wraps an encrypted file in the container that its old formats used.
_COMPOUND = b"\xd0\xcf\x11\xe0"


def is_packed(data: bytes | None) -> bool:
    return data is not None and data.startswith(_ZIP)


def read_pair(path: str, before: bytes | None, after: bytes | None) -> tuple[Text, Text] | None:
    """Like `decode_pair`. For an Office file it may raise `UnreadableError`."""
    sides = [data for data in (before, after) if data is not None]
    if not (paths.is_office(path) and any(data.startswith((_ZIP, _COMPOUND)) for data in sides)):
        return decode_pair(before, after)
    if any(data.startswith(_COMPOUND) for data in sides):
        raise UnreadableError("it is encrypted, or in a format from before 2007")
    if not all(map(is_packed, sides)):
        raise DamagedError("it is no zip file")
    old, new = office_text(sides[0], like=sides[-1]), office_text(sides[-1], donor=sides[0])
    return (
        old if before is not None else Text("", new.codec),
        new if after is not None else Text("", old.codec),
    )


def pair_or_none(path: str, before: bytes | None, after: bytes | None) -> tuple[Text, Text] | None:
    with suppress(UnreadableError):
        return read_pair(path, before, after)
    return None


def text_of(path: str, data: bytes, *, like: bytes | None = None) -> Text | None:
    """Like `decode`. A workbook's formulas read as they would among the rows of `like`."""
    if not (paths.is_office(path) and is_packed(data)):
        return decode(data)
    for model in (like, None) if like else (None,):
        with suppress(UnreadableError):
            return office_text(data, like=model)
    return None


def office_text(data: bytes, *, like: bytes | None = None, donor: bytes | None = None) -> Text:
    """Its codec writes an edited text into `data`, and takes what that lacks from `donor`."""
    from undrift.engine.office.versions import OfficeCodec, read_like

    own = read_like(data, like or data)
    return Text(
        own.text, OfficeCodec(own=own, donor=read_like(donor, like or data) if donor else own)
    )
