"""docs/findings.md lists every kind. `python -m tests.engine.test_findings_page` updates it."""

from pathlib import Path

from undrift.engine.report.kinds import Kind

PAGE = Path(__file__).parents[2] / "docs" / "findings.md"
HEADER = "| Code | Meaning |\n|---|---|\n"


def current_page():
    introduction = PAGE.read_text(encoding="utf-8").partition(HEADER)[0]
    return introduction + HEADER + "".join(f"| `{k.code}` | {k.explanation} |\n" for k in Kind)


def test_the_page_lists_every_kind():
    assert PAGE.read_text(encoding="utf-8") == current_page()


if __name__ == "__main__":
    PAGE.write_text(current_page(), encoding="utf-8")
