"""Positions, edits and wording, without a server."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lsprotocol import types
from pygls.workspace import PositionCodec, TextDocument

from undrift.engine.report.model import Side, Span
from undrift.lsp.positions import Positions, fix_pygls_lines, narrow_edits
from undrift.lsp.wording import escaped, inert

TEXTS = st.text("ab é📦\n\x0c\u2028", max_size=30)


@settings(derandomize=True, max_examples=300, deadline=None, database=None)
@given(TEXTS, TEXTS, st.sampled_from(["\n", "\r\n"]), st.sampled_from(["utf-8", "utf-16"]))
def test_narrow_edits_give_the_new_text_in_the_buffers_line_ends(old, new, ending, encoding):
    fix_pygls_lines()
    codec, buffer = PositionCodec(encoding), f"top\n{old}".replace("\n", ending)
    document = TextDocument("file:///a", buffer, position_codec=codec)
    for edit in reversed(narrow_edits(buffer, f"top\n{new}", codec)):
        document.apply_change(types.TextDocumentContentChangePartial(edit.range, edit.new_text))
    assert document.source == f"top\n{new}".replace("\n", ending)


@pytest.mark.parametrize(
    ("content", "span", "expected"),
    [
        ("📦 = 1\n", (1, 1, 4, 5), "0:5-0:6"),
        ("a\rb = 1\n", (1, 1, 6, 7), "1:4-1:5"),  # a bare return ends a line only for editors
        ("a\r\nb\n", (1, 1, 0, 2), "0:0-0:1"),
        ("a\n", (2, 2, 0, 0), "1:0-1:0"),
        ("", (5, 6, 1, 2), "0:0-0:0"),
    ],
)
def test_spans_become_editor_ranges(content, span, expected):
    positions = Positions(content, PositionCodec("utf-16"))
    assert repr(positions.of_span(Span("a", Side.AFTER, *span))) == expected


def test_markup_is_escaped():
    assert escaped("[a](b)\n<i>*c* `d`") == r"\[a\]\(b\) \<i\>\*c\* \`d\`"


def test_titles_and_messages_hold_no_icons_or_links():
    assert inert("$(date) [a](command:b) f(x)") == "$ (date) [a] (command:b) f(x)"
