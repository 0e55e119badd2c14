"""What is remembered from one review to the next must never show in a report."""

import random
from collections import Counter

from tests.workspace.project import PRICING, REQUEST
from undrift import review
from undrift.engine import recent
from undrift.engine.formats import versions
from undrift.engine.text.words import count_words, words_of

PIECES = ["\n", "\r", "\x0c", "    ", "(", ")", "x", "é", "1.5", '"', "# note\n", "def f():\n", ""]
MODULE = '''\
"""A shop.
It sells things."""
import math

LIMIT = 3
if LIMIT:
    print(LIMIT)


class Shop:
    name = "corner"

    def open(self):
        return True

    # closing
    def close(self):
        for till in self.tills:
            till.lock()


def main():
    Shop().open()
'''


def revisions(seed, count):
    rng, text = random.Random(seed), PRICING
    for _ in range(count):
        start = rng.randint(0, len(text))
        text = text[:start] + rng.choice(PIECES) + text[start + rng.choice([0, 0, 1, 9]) :]
        text = PRICING if rng.random() < 0.2 else text
        yield text


def test_a_text_read_by_its_edits_is_the_text_read_afresh():
    for text in ["", *revisions(1, 500), ""]:
        _, source = versions.sources(PRICING, text)
        lines = [f"{line}\n" for line in text.split("\n")]
        lines[-1:] = filter(None, [lines[-1][:-1]])
        assert source.lines == lines
        assert source.key_counts == Counter(source.keys) == Counter(map(str.strip, lines))
        assert count_words(text) == Counter(words_of(text))


def test_a_review_does_not_depend_on_the_reviews_before_it(monkeypatch):
    def reports(old):
        pairs = (({"a.py": old}, {"a.py": text.encode()}) for text in revisions(2, 120))
        return [review(*pair, REQUEST).to_dict() for pair in pairs]

    old = f"{PRICING}# never seen before\n".encode()
    with monkeypatch.context() as patch:
        patch.setattr(recent, "MAX_CHARACTERS", 0)
        afresh = reports(old)
    assert reports(old) == afresh


def test_the_quick_look_at_python_misses_no_wrong_indentation():
    lines, broken = MODULE.splitlines(keepends=True), 0
    for number, line in enumerate(lines):
        for new in ("", f"  {line}", f"    {line}", line[4:], f"{line}if LIMIT:\n", f"{line} x\n"):
            text = "".join([*lines[:number], new, *lines[number + 1 :]])
            try:
                compile(text, "module", "exec")
            except IndentationError:
                broken += 1
                report = review({"a.py": MODULE.encode()}, {"a.py": text.encode()}, "Tidy up")
                assert "error" in {entry.severity for entry in report.findings}, text
            except SyntaxError:
                pass
    assert broken > 40
