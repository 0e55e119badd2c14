"""Any text as something that can be seen. Hooks load this module, so it imports nothing."""

from __future__ import annotations


def safe(text: str) -> str:
    """`text` on one line, with whatever cannot be seen spelled out."""
    return "".join(char if char.isprintable() else _spelled(char) for char in text)


def count(number: int, noun: str) -> str:
    return f"{number} {noun}{'' if number == 1 else 's'}"


def _spelled(char: str) -> str:
    if "\udc80" <= char <= "\udcff":
        return f"\\x{ord(char) & 0xFF:02x}"  # a byte that could not be decoded
    return "    " if char == "\t" else char.encode("unicode_escape").decode()
