"""The one place where bytes become text. Decoding loses nothing: `encode` gives the bytes back."""

from __future__ import annotations

import codecs
import re
from dataclasses import dataclass, replace

UTF8 = "utf-8"
LEGACY = "windows-1252"

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32-le"),
    (codecs.BOM_UTF32_BE, "utf-32-be"),
    (codecs.BOM_UTF8, UTF8),
    (codecs.BOM_UTF16_LE, "utf-16-le"),
    (codecs.BOM_UTF16_BE, "utf-16-be"),
)
# Windows-1252 leaves five bytes undefined. Reading those as Latin-1 makes every byte decodable.
_LEGACY_CHARS = "".join(bytes([n]).decode("cp1252", "ignore") or chr(n) for n in range(256))
_LEGACY_BYTES = {ord(char): n for n, char in enumerate(_LEGACY_CHARS)}
_STRAY_NULS = 8
_STRAY_BYTE = re.compile("[\udc80-\udcff]")
_LINE = re.compile(r"[^\n]*\n|[^\n]+")


@dataclass(frozen=True)
class Codec:
    """How a text is stored. Mixed line ends stay in the text, and `newline` is then a line feed."""

    encoding: str = UTF8
    bom: bool = False
    newline: str = "\n"

    def encode(self, content: str) -> bytes:
        if self.newline != "\n":
            content = content.replace("\n", self.newline)
        mark = "\ufeff".encode(self.encoding) if self.bom else b""
        if self.encoding == LEGACY:
            return _encode_legacy(content)
        if self.encoding == UTF8:
            return mark + content.encode(UTF8, "surrogateescape")
        return mark + content.encode(self.encoding, "surrogatepass")


@dataclass(frozen=True)
class Text:
    """A file's characters, without a byte order mark and with uniform line ends as line feeds."""

    content: str
    codec: Codec

    def encode(self) -> bytes:
        return self.codec.encode(self.content)


def decode(data: bytes) -> Text | None:
    """The text in `data`, or None if it is binary."""
    raw = _characters(data)
    return raw and _with_newline(raw, _uniform_newline(raw.content) or "\n")


def decode_pair(before: bytes | None, after: bytes | None) -> tuple[Text, Text] | None:
    """Two versions of a file, read so that their codecs differ only where the files really do.

    An absent version is empty. None if either is binary.
    """
    old = _characters(before or b"")
    # A stray NUL in a file that was text is damage to be shown, and does not make it binary.
    new = _characters(after or b"", _STRAY_NULS if before and old else 0)
    if old is None or new is None:
        return None
    if before is None or after is None:
        codec = (new if before is None else old).codec
        old, new = replace(old, codec=codec), replace(new, codec=codec)
    elif _is_plain_ascii(old) and new.codec.encoding == LEGACY:
        old = replace(old, codec=new.codec)
    elif _is_plain_ascii(new) and old.codec.encoding == LEGACY:
        new = replace(new, codec=old.codec)
    elif old.codec.encoding == LEGACY and _STRAY_BYTE.search(new.content):
        # UTF-8 was written into a legacy file: the untouched bytes must still compare equal.
        old = Text(before.decode(UTF8, "surrogateescape"), Codec())
    old_newline, new_newline = _uniform_newline(old.content), _uniform_newline(new.content)
    if old_newline is None or new_newline is None:
        return old, new
    return (
        _with_newline(old, old_newline or new_newline or "\n"),
        _with_newline(new, new_newline or old_newline or "\n"),
    )


def split_lines(content: str) -> list[str]:
    """Lines with their ends. Unlike `str.splitlines`, only a line feed ends one."""
    lines = content.splitlines(keepends=True)  # five times as fast, and nearly always the same
    is_same = len(lines) == content.count("\n") + (not content.endswith("\n"))
    return lines if is_same else _LINE.findall(content)


def printable(content: str) -> str:
    """`content` with undecodable bytes spelled out, so that it can be written as UTF-8."""
    return re.sub("[\ud800-\udfff]", lambda stray: f"\\x{ord(stray[0]) & 0xFF:02x}", content)


def _characters(data: bytes, max_nuls: int = 0) -> Text | None:
    mark, encoding = next((m for m in _MARKS if data.startswith(m[0])), (b"", UTF8))
    body, codec = data[len(mark) :], Codec(encoding, bom=bool(mark))
    if encoding == UTF8 and body.count(b"\0") > min(max_nuls, len(body) // 20):
        return None
    try:
        return Text(body.decode(encoding), codec)
    except UnicodeDecodeError:
        if encoding != UTF8:
            return None
    content = body.decode(UTF8, "surrogateescape")
    if mark or not _STRAY_BYTE.sub("", content).isascii():
        return Text(content, codec)
    return Text(body.decode("latin-1").translate(_LEGACY_CHARS), Codec(LEGACY))


def _encode_legacy(content: str) -> bytes:
    try:
        return content.encode("cp1252")
    except UnicodeEncodeError:
        # A character that the code page lacks is kept as UTF-8 rather than lost.
        return b"".join(
            bytes([_LEGACY_BYTES[ord(char)]])
            if ord(char) in _LEGACY_BYTES
            else char.encode(UTF8, "surrogateescape")
            for char in content
        )


def _is_plain_ascii(text: Text) -> bool:
    return text.codec == Codec() and text.content.isascii()


def _uniform_newline(content: str) -> str | None:
    """The one line end in use: "" if there is none, and None if they are mixed."""
    if "\r" not in content or "\n" not in content:
        return "\r" if "\r" in content else "\n" if "\n" in content else ""
    returns, feeds = content.count("\r"), content.count("\n")
    return "\r\n" if returns == feeds == content.count("\r\n") else None


def _with_newline(text: Text, newline: str) -> Text:
    content = text.content if newline == "\n" else text.content.replace(newline, "\n")
    return Text(content, replace(text.codec, newline=newline))
