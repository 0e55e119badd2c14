"""Hides what looks like a secret in text that is passed on."""

import re

# The engine hides the values in secret files. These are secrets wherever they stand.
_SECRETS = re.compile(
    r"""(?ix)
    ( (?:secret|passw(?:or)?d|token(?!s\b|iz)|credential|(?:api|access|private)[_-]?key)
      [\w-]* [`"']? \s* [:=] ).*
    | (://[^\s/:@]+:) [^\s@]+ (?=@)
    | (?<![\w+-]) (?=[\w+-]*\d) (?=[\w+-]*[a-z]) [\w+-]* [a-z\d]{20} [\w+=-]*
    """
)


def masked(text: str) -> str:
    return _SECRETS.sub(lambda found: f"{found[1] or found[2] or ''}•••", text)
