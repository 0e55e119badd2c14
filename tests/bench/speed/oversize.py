"""Files of a few megabytes that are deep, repetitive or long-lined, against 10 s and 2 GB."""

import base64
import random
from math import isqrt

from tests.bench.speed.code import functions
from tests.bench.speed.measure import Row, Workload, cost_of

SIZE = 4_000_000
MAX_SECONDS, MAX_MEGABYTES = 10, 2000
REQUEST = "Round to 4 places in rule_1"

_JS = "function f{0}(a,b){{return a.x{0}>{0}?b(1.5):'s{0}'}}"
_CSS = ".c{0}{{margin:1.5px;color:#{0:06}}}"
_JSON = '{{"id":{0},"name":"n{0}","price":1.5}},'
_ROW = "{0},item {0},1.5\n"
_SENTENCE = "Batch {0} of the mixture takes 1.5 hours to set. "


def rows(only):
    for name in CASES:
        if only in name:
            cost = cost_of(oversize, name, SIZE, max_seconds=6 * MAX_SECONDS)
            note = f"; {cost.unchecked[0]}" if cost.unchecked else ""
            yield Row(f"{name}: time", cost.seconds, MAX_SECONDS, f"s{note}")
            yield Row(f"{name}: memory", cost.megabytes, MAX_MEGABYTES, "MB")


def oversize(name, size):
    """The case, beside a small file whose slip has to be found all the same."""
    path, make, edit = CASES[name]
    old, new = edit(make(size))
    before, after = ({} if text is None else {path: text.encode()} for text in (old, new))
    before["small.py"] = functions(range(3))
    after["small.py"] = functions(range(2)) + b"# ... rest of the code unchanged ...\n"
    request = f"{REQUEST}\n{_prose(size)}" if name == "huge request" else REQUEST
    return Workload(before, after, request, ("rest of the code",))


def _numbered(template, head="", tail=""):
    def make(size):
        count = size // len(template.format(size // 100))
        return head + "".join(map(template.format, range(count))) + tail

    return make


def _repeated(piece, head="", tail="\n"):
    return lambda size: head + piece * (size // len(piece.encode())) + tail


def _nested(opener, closer, head=""):
    def make(size):
        depth = size // len(opener + closer)
        return f"{head}{opener * depth}1.5{closer * depth}\n"

    return make


def _indented(line):
    return lambda size: "".join(f"{'  ' * n}{line}\n" for n in range(isqrt(size)))


def _drawn(pieces):
    def make(size):
        count = size * len(pieces) // len("".join(pieces).encode())
        return "".join(random.Random(size).choices(pieces, k=count))

    return make


def _code(size):
    return functions(range(size // 220)).decode()


def _base64(size):
    return base64.encodebytes(random.Random(size).randbytes(size * 3 // 4)).decode()


def _prose(size):
    return _numbered(_SENTENCE)(size)


def _once(text):
    middle = len(text) // 2
    return text, f"{text[:middle]}7{text[middle:]}"


def _ends(text):
    return text, f"7{text[1:-2]}7{text[-1:]}"


def _scattered(text):
    return text, "7".join(text[n : n + 997] for n in range(0, len(text), 997))


def _every(old, new):
    return lambda text: (text, text.replace(old, new))


def _unrelated(text):
    return text, text[::-1].swapcase()


def _shuffled(text):
    lines = text.splitlines(keepends=True)
    return text, "".join(random.Random(1).sample(lines, len(lines)))


def _halved(text):
    return text, text[: len(text) // 2]


def _doubled(text):
    return text[: len(text) // 2], text[: len(text) // 2] * 2


def _created(text):
    return None, text


def _deleted(text):
    return text, None


_VALUES = _every("1.5", "2.5")
_CJK = [*map(chr, range(0x4E00, 0x5600))]
_SAME_FUNCTION = "def same(a):\n    b = a * 1.5\n    log(b)\n    return b\n\n\n"

CASES = {
    "minified JS, one edit": ("a.js", _numbered(_JS), _once),
    "minified JS, many edits": ("a.js", _numbered(_JS), _VALUES),
    "minified JS, unfolded": ("a.js", _numbered(_JS), _every("}", "\n}\n")),
    "minified CSS, one edit": ("a.css", _numbered(_CSS), _once),
    "minified CSS, many edits": ("a.css", _numbered(_CSS), _scattered),
    "minified JSON, one edit": ("a.json", _numbered(_JSON, "[", "0]"), _once),
    "minified JSON, many edits": ("a.json", _numbered(_JSON, "[", "0]"), _scattered),
    "minified JSON, unfolded": ("a.json", _numbered(_JSON, "[", "0]"), _every(",", ",\n  ")),
    "one word": ("a.txt", _repeated("a"), _once),
    "one name": ("a.py", _repeated("aB", "x = "), _ends),
    "one string": ("a.py", _repeated('a \\" ', 'x = "', '"\n'), _once),
    "one number": ("a.json", _repeated("1", '{"a": ', "}\n"), _once),
    "one comment": ("a.c", _repeated("word ", "/* ", "*/\n"), _ends),
    "one run of spaces": ("a.py", _repeated(" ", "x = ", "1\n"), _once),
    "one run of spaces in prose": ("a.md", _repeated(" ", "A ", "b.\n"), _once),
    "one chain of operators": ("a.py", _repeated("a+", "x = ", "1\n"), _once),
    "one paragraph": ("a.md", _prose, _scattered),
    "base64 on one line": ("a.txt", lambda size: _base64(size).replace("\n", ""), _ends),
    "base64, replaced": ("a.txt", _base64, _unrelated),
    "identical lines, one edit": ("a.txt", _repeated("a b\n"), _once),
    "identical lines, both ends": ("a.py", _repeated("a=1\n"), _ends),
    "identical lines, all changed": ("a.txt", _repeated("a b\n"), _every("b", "c")),
    "alternating lines": ("a.txt", _repeated("a\nb\n"), _scattered),
    "two lines at random": ("a.txt", _drawn(["a b\n", "c d\n"]), _shuffled),
    "empty lines": ("a.md", _repeated("\n"), _ends),
    "empty lines, halved": ("a.py", _repeated("\n"), _halved),
    "unrelated code": ("a.py", _code, _unrelated),
    "unrelated prose": ("a.md", _numbered(_SENTENCE + "\n\n"), _unrelated),
    "unrelated tables": ("a.csv", _numbered(_ROW, "id,name,price\n"), _unrelated),
    "code, one edit": ("a.py", _code, _once),
    "code, scattered edits": ("a.py", _code, _scattered),
    "code, every line changed": ("a.py", _code, _every("\n", " # 7\n")),
    "code, reindented": ("a.py", _code, _every("    ", "\t")),
    "code, shuffled": ("a.py", _code, _shuffled),
    "code, halved": ("a.py", _code, _halved),
    "code, doubled": ("a.py", _code, _doubled),
    "code, created": ("a.py", _code, _created),
    "code, deleted": ("a.py", _code, _deleted),
    "identical functions, one edit": ("a.py", _repeated(_SAME_FUNCTION), _once),
    "identical functions, all changed": ("a.py", _repeated(_SAME_FUNCTION), _VALUES),
    "identical functions, created": ("a.py", _repeated(_SAME_FUNCTION), _created),
    "table, created": ("a.csv", _numbered(_ROW, "id,name,price\n"), _created),
    "table, deleted": ("a.csv", _numbered(_ROW, "id,name,price\n"), _deleted),
    "table, scattered edits": ("a.csv", _numbered(_ROW, "id,name,price\n"), _scattered),
    "table of one row": ("a.csv", _numbered("{0},", "a,b\n"), _scattered),
    "Chinese, one edit": ("a.md", _drawn(_CJK), _once),
    "Chinese, many edits": ("a.md", _drawn(_CJK + ["。"] * 50), _scattered),
    "garbage as code": ("a.ts", _drawn([*"ab1 \n(){}[]<>,;:=.'\"`/*"]), _once),
    "deep YAML": ("a.yaml", _indented("key: # 1.5"), _VALUES),
    "deep JSON": ("a.json", _nested('{"a":', "}"), _VALUES),
    "deep JSON on many lines": ("a.json", _nested("[\n", "]\n"), _VALUES),
    "deep XML": ("a.xml", _nested("<a>\n", "</a>\n"), _VALUES),
    "deep HTML": ("a.html", _nested("<div>", "</div>"), _VALUES),
    "deep Markdown list": ("a.md", _indented("- Wait 1.5 hours."), _VALUES),
    "deep Python": ("a.py", _indented('if a > 1.5 or "b":'), _VALUES),
    "deep brackets": ("a.js", _nested("[", "]", "x = "), _VALUES),
    "huge request": ("a.py", lambda _: _code(5000), _once),
}
