"""Hides secrets in text that leaves undrift. Hooks load this, so it imports only `re`.

A secret is known by its own shape, as a token or a private key is, or by the name that it is given
to. Only the secret goes: `pass: hunter2  # staging` becomes `pass: •••  # staging`.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

MASK = "•••"

Span = tuple[int, int]

# The last group that takes part in a match is the secret.
_SHAPES = r"""(?x)
      (?<![\w-]) (
          gh[opsur]_\w{20,} | github_pat_\w{20,} | gl[a-z]{2,4}-(?=[\w-]*\d)[\w-]{20,}
        | [sr]k_(?:live|test)_\w{10,} | sk-(?=[\w-]*\d)[\w-]{20,} | whsec_\w{20,}
        | xox[a-z]-[\w-]{10,} | A[KS]IA[A-Z\d]{16} | AIza[\w-]{30,} | ya29\.[\w-]{20,}
        | (?:npm|hf|shpat|dop_v1)_[A-Za-z\d]{30,} | pypi-[\w-]{40,} | SG\.[\w-]{16,}\.[\w-]{16,}
        | eyJ[\w-]{8,}+\.[\w-]{8,}+\.[\w-]* )
    | hooks\.slack\.com/services/ ([\w/]{20,})
    | :// [^\s/:@]*+ : (?![$<{%]) ([^\s/]{1,200}) (?=@)
    | (?i: authorization \W{1,5} (?:basic|bearer|token) ) [ ] ([\w.~+/=-]{6,})
    | (?i: \b bearer ) [ ] ( (?=[\w.~+/-]*\d) [\w.~+/=-]{12,} )
"""
_PRIVATE_KEY = r"(?s)-----BEGIN [A-Z ]*PRIVATE KEY[A-Z ]*-----(.*?)(?=-----END |\Z)"
_LONG_WORD = r"(?<![\w+/-])(?!sha\d+-)[\w+/-]{24,}+=*"
_CHARACTER_RUN = r"[A-Z]?[a-z]{2,}|[a-z]|[A-Z]+|\d+"
# Runs for each character. Random letters and digits have about 0.55, and long names 0.25.
_MIN_RANDOMNESS = 0.38

_HINT = r"(?i)pass|pwd|secret|token|key|auth|credential"
_NAME = r"(?<![\w-])[\w-]++"
_NAME_PART = r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+"
# How a name ends, with its parts joined by spaces. These always hold a secret...
_SURE_NAME = (
    r"(?:\b(?:pass|pwd)|pass ?(?:word|wd|phrase)|secret"
    r"|(?:api|access|private|secret|signing|encryption|account) ?key"
    r"|(?:api|access|auth|refresh|bot) ?token)$"
)
# ...and these may, as may a name that has one of either kind in its middle.
_DOUBTFUL_NAME = r"\b(?:token|credentials?|auth|pass|pwd|passw(?:or)?d|secret|api ?key)\b|\w key$"

_SEPARATOR = r"""(?x)
    (?: \\?["'`] \]? )?
    (?: (?P<assigns> (?: :[ ]\w+[ ] | [ ]value )? [ \t]* (?: := | => | ={1,3} ) [ \t]*
                   | [ \t]*:(?!:)[ \t]* | >(?=[^<\n]{1,500}+</) )
      | (?<=[A-Z]["']) ,[ ]* (?=["'])
      | [ ]+ (?:is[ ] | to[ ])? )
"""
_VALUE = r"""(?x)
      (?P<quote> \\?["'`] ) (?P<quoted> (?:\\[^"'\n]|[^\n]){1,500}? ) (?<!\\) (?P=quote)
    | ["']? (?P<bare> [^\s"'`<;&]{1,500} (?: [;&] (?!\w+=|[;&]) [^\s"'`<;&]{1,500} ){0,9} )
"""
_STAND_IN = rf"""\$\{{|\$\(|\$[A-Za-z_]+$|\{{|%[(s]|<|[*.]+$|["'`]|{MASK}"""
_EXPRESSION = (
    r"[A-Za-z_][\w.:]*[(\[]|[A-Za-z_]+(?:\??\.[A-Za-z_]+)+$|[(\[!&*|>=-]\W*[A-Za-z_]*$|\d{1,3}$"
    r"|(?i:none|null|nil|undefined|true|false|str|string|bytes|text|any|required|optional)$"
)


def masked(text: str) -> str:
    """The text with `MASK` in the place of each secret. It keeps its lines."""
    pieces, position = [], 0
    for start, end in secret_spans(text):
        pieces += [text[position:start], re.sub(r"[^\r\n]+", MASK, text[start:end])]
        position = end
    return "".join([*pieces, text[position:]])


def secret_spans(text: str) -> list[Span]:
    """Where the secrets are, in order and without overlaps."""
    spans: list[Span] = []
    for start, end in sorted((*_by_shape(text), *_by_name(text))):
        if spans and start <= spans[-1][1]:
            start, end = spans[-1][0], max(end, spans.pop()[1])
        spans.append((start, end))
    return spans


def _by_shape(text: str) -> Iterator[Span]:
    yield from (found.span(found.lastindex or 0) for found in re.finditer(_SHAPES, text))
    if "PRIVATE KEY" in text:
        yield from (found.span(1) for found in re.finditer(_PRIVATE_KEY, text))
    yield from (found.span() for found in re.finditer(_LONG_WORD, text) if _is_random(found[0]))


def _is_random(word: str) -> bool:
    """Hashes and ids are in one case, so they stay."""
    has_all_kinds = all(re.search(kind, word) for kind in ("[a-z]", "[A-Z]", r"\d"))
    return has_all_kinds and len(re.findall(_CHARACTER_RUN, word)) >= _MIN_RANDOMNESS * len(word)


def _by_name(text: str) -> Iterator[Span]:
    for name in re.finditer(_NAME, text) if re.search(_HINT, text) else ():
        if not re.search(_HINT, name[0]):
            continue
        words = " ".join(re.findall(_NAME_PART, name[0])).lower()
        is_sure = bool(re.search(_SURE_NAME, words))
        if not (is_sure or re.search(_DOUBTFUL_NAME, words)):
            continue
        separator = re.compile(_SEPARATOR).match(text, name.end())
        value = separator and re.compile(_VALUE).match(text, separator.end())
        if separator and value:
            is_given = bool(separator["assigns"]) or name[0].startswith("--")
            # In a command or its environment, a token is never a parser's.
            is_in_command = name[0].startswith("--") or (name[0].isupper() and separator[0] == "=")
            is_sure |= is_in_command and words.endswith(("token", " key"))
            if span := _secret_in(value, name, is_sure=is_sure and is_given):
                yield span


def _secret_in(value: re.Match[str], name: re.Match[str], *, is_sure: bool) -> Span | None:
    """`is_sure` says that any literal here is a secret. Else it has to look like one."""
    if quoted := value["quoted"]:
        is_secret = (is_sure or _looks_made_up(quoted)) and not re.match(_STAND_IN, quoted)
        return value.span("quoted") if is_secret else None
    bare, start = value["bare"].rstrip(",.:)]}\\"), value.start("bare")
    if not bare or re.match(_STAND_IN, bare) or re.match(_EXPRESSION, bare):
        return None
    if bare.isidentifier() and not re.search(r"\d", bare):
        is_secret = is_sure and _is_setting(name, start + len(bare)) and not re.search(_HINT, bare)
    else:
        is_secret = is_sure or _looks_made_up(bare)
    return (start, start + len(bare)) if is_secret else None


def _looks_made_up(value: str) -> bool:
    """Letters and digits in one run, as no word, number, path or snake_case name has them."""
    runs = re.findall(r"[A-Za-z\d!@#$%^&*+]{7,}", value) if " " not in value else []
    return any(re.search(r"\d", run) and re.search("[A-Za-z]", run) for run in runs)


def _is_setting(name: re.Match[str], end: int) -> bool:
    """Whether a plain word that ends here is a setting's value, and no variable or prose."""
    text, start = name.string, name.start()
    before = text[max(0, start - 200) : start].rpartition("\n")[2]
    if name[0].startswith("--") or (text[name.end()] == "=" and not re.search("[(,] ?$", before)):
        return not text.startswith((",", ")"), end)
    is_alone = re.fullmatch(r"""[\s"'+-]*(?!self\.|this\.)(?:\w+\.)*|.*<""", before)
    return bool(is_alone and re.compile(r"[ \t]*(?:#|\r?\n|</|\Z)").match(text, end))
