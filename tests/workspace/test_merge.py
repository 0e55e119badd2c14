import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from undrift.engine.report.merge import PositionMap, merge

CLEAN = {
    "edit on another line": ("a\nB\nc\n", "a\nb\nc\n", "A\nB\nc\nd\n", "A\nb\nc\nd\n"),
    "edit on the same line": (
        "f(5.40, x)\n",
        "f(4.50, x)\n",
        "g(5.40, y)  # z\n",
        "g(4.50, y)  # z\n",
    ),
    "already undone": ("a\nB\n", "a\nb\n", "A\nb\n", "A\nb\n"),
    "insertion beside an edit": ("a\nc\n", "a\nb\nc\n", "A\nC\n", "A\nb\nC\n"),
    "two insertions at one place": ("a\nz\n", "a\nb\nz\n", "a\ny\nz\n", "a\nb\ny\nz\n"),
    "restored beside an edit": ("a\n\nz\n", "a\n\nb\n\nz\n", "A\n\nb\n\nZ\n", "A\n\nb\n\nZ\n"),
    "one of two copies went": ("a\nx\nx\nz\n", "a\nx\nz\n", "A\nx\nz\nend\n", "A\nx\nz\nend\n"),
    "final newline went": ("a\n", "a\nb\n", "a", "a\nb"),
    "line ends converted": ("a\nB\n", "a\nb\nc\n", "a\r\nB\r\n", "a\r\nb\r\nc\r\n"),
    "line ends restored": ("a\nb\n", "a\r\nb\r\n", "a\nb\nc\n", "a\r\nb\r\nc\r\n"),
    "mixed line ends kept": ("a\r\nB\nc\n", "a\r\nb\nc\n", "a\r\nB\nC\nd\r\n", "a\r\nb\nC\nd\r\n"),
    "mixed line ends restored": ("a\nb\nc\n", "a\r\nb\nc\n", "a\nb\nC\n", "a\r\nb\nC\n"),
    "mark restored": ("a\nb\n", "\ufeffa\nb\n", "a\nB\n", "\ufeffa\nB\n"),
}


@pytest.mark.parametrize("case", CLEAN)
def test_a_change_is_carried_over(case):
    base, target, current, expected = (text.encode() for text in CLEAN[case])
    merged = merge(base, target, current)
    assert (merged.data, merged.conflict) == (expected, None)
    assert merged.pending == (expected != current)


@pytest.mark.parametrize("encoding", ["cp1252", "utf-16", "utf-8-sig"])
def test_the_encoding_is_kept(encoding):
    texts = ("é = 2\nb\n", "é = 1\nb\n", "é = 2\nü\n")
    assert merge(*(t.encode(encoding) for t in texts)).data == "é = 1\nü\n".encode(encoding)


@pytest.mark.parametrize(
    ("base", "target", "current", "line", "pending"),
    [
        (b"a\nx = 5.40\n", b"a\nx = 4.50\n", b"new\na\nx = 5.45\n", 3, False),
        (b"a\nlog(x)\nb\n", b"a\nb\n", b"a\n# log(x)\nb\n", 2, True),
        (b"a\nlog(x)\nb\n", b"a\nb\n", b"a\nlog(x, y)\nb\n", 2, True),
        (b"new\n", None, b"new\nmine\n", 1, True),
        (None, b"old\n", b"", 1, False),
        (b"B\n", b"b\n", None, 1, False),
        (b"\0B", b"\0b", b"\0B2", 1, True),
    ],
)
def test_a_conflict_leaves_the_current_text(base, target, current, line, pending):
    merged = merge(base, target, current)
    assert (merged.data, merged.conflict, merged.pending) == (current, line, pending)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(
    st.lists(
        st.tuples(st.sampled_from("=wm"), st.sampled_from(["edit", "add", "drop"])), max_size=9
    ),
    st.sampled_from(["\n", "\r\n"]),
)
def test_changes_to_different_lines_both_survive(steps, newline):
    def text(authors):
        lines = []
        for n, (author, action) in enumerate(steps):
            done = {"edit": [f"v{n} = {author}"], "add": [f"v{n} = 0", f"{author}{n}"], "drop": []}
            lines += [*(done[action] if author in authors else [f"v{n} = 0"]), f"# {n}"]
        return "".join(line + newline for line in lines).encode()

    merged = merge(text(""), text("w"), text("m"))
    assert (merged.data, merged.conflict) == (text("wm"), None)


@settings(derandomize=True, deadline=None, max_examples=500)
@given(*[st.text("ab \n\r", max_size=12)] * 3)
def test_the_later_editors_word_is_never_lost(base, target, current):
    assert b"mine" in merge(base.encode(), target.encode(), f"{current} mine\n".encode()).data
    line, _ = PositionMap(base, current).start(base.count("\n") + 1, 0)
    assert 1 <= line <= current.count("\n") + 1


def test_positions_follow_lines_and_tokens():
    positions = PositionMap("a\nx = 5.40\nz\n", "new\n\na\nlonger = 5.40  # why\nz\n")
    assert (positions.start(2, 4), positions.end(2, 8)) == ((4, 9), (4, 13))
    assert positions.start(3, 0) == (5, 0)
