"""The Markdown report, as GitHub's own parser reads it."""

import re
from dataclasses import replace
from html.parser import HTMLParser

import cmarkgfm
import pytest
from cmarkgfm.cmark import Options
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.reporting import samples
from undrift.engine.report.model import Severity
from undrift.reporting.markdown import to_markdown
from undrift.reporting.plain import safe

GITHUB_LIMIT = 65_536
# What GitHub acts on after parsing, anywhere but in code.
LIVE = re.compile(r"@\w|#\d|GH-\d|:\w+:|\$|[0-9a-f]{7}|://|www\.")
SYNTAX = [
    *("a | b", r"a \| b", "a \\\\| b\\", "`", "`` a ` b", "```\n# out\n```", "~~~\nx", "`a``b`"),
    *("<img src=x onerror=alert(1)>", "<!-- hidden", "</table><h1>x", "&amp; &#64;name"),
    *("[a](https://example.invalid)", "![a](b.png)", "www.example.invalid", "a@example.invalid"),
    *("@name", "`x`@name", "#123", "GH-123", "own/repo#1", "deadbeef12", ":tada:", "$x^2$"),
    *("**a** _b_ ~~c~~", "a\n\n- b\n> c\n===", "a\rb", "[!NOTE]", "[^1]", "- [ ] a", "a #"),
    *("\x1b[31m\u202e\x00", "caf\udce9 \ud83d"),
]


class Rendered(HTMLParser):
    def __init__(self, history):
        super().__init__()
        self.tags, self.text, self.prose, self._in_code = [], "", "", False
        source = to_markdown(history)
        self.size = len(source.encode())
        self.feed(cmarkgfm.github_flavored_markdown_to_html(source, Options.CMARK_OPT_UNSAFE))

    def handle_starttag(self, tag, attrs):
        self._in_code = tag == "code"
        self.tags += [tag] * (not self._in_code)

    def handle_endtag(self, tag):
        self._in_code = False

    def handle_data(self, data):
        self.text += data
        self.prose += " " if self._in_code else data


USUAL_TAGS = Rendered(samples.filled_with("plain")).tags


def stays_text(text):
    page = Rendered(samples.filled_with(text))
    assert page.tags == USUAL_TAGS
    assert not LIVE.search(page.prose)
    line = " ".join(safe(" ".join(text.split())).split())
    assert f"Request: {line}\n" in page.text
    assert f"Not checked: {safe(text)}: {line}\n" in page.text
    assert f"\n{safe(text)}\n80%\n" in page.text
    assert all(f"- {safe(old)}\n" in page.text for old in text.removesuffix("\n").split("\n"))


@pytest.mark.parametrize("text", SYNTAX, ids=ascii)
def test_syntax_stays_text(text):
    stays_text(text)


@settings(max_examples=60, derandomize=True, deadline=None, database=None)
@given(st.lists(st.sampled_from([*SYNTAX, *" `\\|*_.:!()a1"]), min_size=1, max_size=5))
def test_any_mixture_of_syntax_stays_text(pieces):
    if (text := "".join(pieces)).strip():
        stays_text(text)


def test_it_has_the_figures_and_each_finding_with_its_remedy():
    text = Rendered(samples.varied()).text
    assert "81% intact after 6 turns: 2 unrequested changes, 1 critical turn" in text
    assert "\n81%\n81%\n15%\n4%\ncritical, 2 unrequested, 1 check failed" in text
    assert "-     base = 4.50\n+     base = 5.40" in text
    assert f"undrift revert {samples.FINDING.id}" in text
    assert "It cannot be reverted automatically" in text
    assert "pricing.py:12: F821 Undefined name `rate`" in text
    assert "types: not run, since it is not approved: see undrift checks" in text
    assert "Cut to fit" not in text


def test_round_trips_have_both_requests_and_nothing_to_revert():
    text = Rendered(samples.round_trips()).text
    assert "Forward: Split it by year" in text and "Inverse: Join the years" in text
    assert "no score\n–\n–\ndid not finish" in text and "It timed out." in text
    assert "revert" not in text


def test_a_long_report_fits_a_comment_and_says_what_was_cut():
    wide = replace(samples.FINDING, old="语" * 300, new="言" * 300)
    info = replace(wide, severity=Severity.INFO)
    last = replace(samples.FINDING, message="The last warning")
    steps = [samples.turn(n, 10, findings=(info,)) for n in range(1, 400)]
    page = Rendered(samples.session(*steps, samples.turn(400, 10, findings=(last,))))
    assert page.size < GITHUB_LIMIT
    assert "The last warning" in page.text
    turns, findings = map(int, re.findall(r"Cut to fit a GitHub comment: (\d+)", page.text))
    assert findings == 400 - page.tags.count("pre")
    assert turns == 400 - page.text.count("1 to review")
