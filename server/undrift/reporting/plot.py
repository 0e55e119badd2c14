"""The plot of integrity by step.

Each step's loss hangs from the 100% line as a bar, and the running figure is a line. Across, all
is in percent and nothing is scaled, so text and marks keep their size at any width.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import count, pairwise

from undrift.engine.report.integrity import CRITICAL_LOSS, percent
from undrift.reporting import wording
from undrift.reporting.markup import Content, Markup, tag
from undrift.reporting.model import History, Step

# In pixels. Under the lowest gridline there is room for a mark and its word.
TOP, BOTTOM, AXIS, HEIGHT = 14, 234, 264, 286
# The plot shows the first of these losses that covers the worst one. Each gives round gridlines.
DEPTHS, GRID_STEPS = (0.1, 0.25, 0.5, 0.75, 1.0), 5
MAX_TICKS = 8  # labels of three digits then fit on a phone
# Up to so many steps, words fit beside the marks on any screen, and on a wide one.
FEW_STEPS, SOME_STEPS = 6, 16
# Past this, marks would touch and the plot would be a long way to tab through.
MANY_STEPS = 40
MAX_BAR_PERCENT = 4.5
GIST_LENGTH = 90  # three lines of a tooltip


@dataclass(frozen=True)
class _Scale:
    steps: int
    depth: float

    def x(self, index: int, offset: float = 0) -> str:
        return f"{(index + 0.5) * 100 / self.steps + offset:.3f}%"

    def y(self, integrity: float) -> float:
        return round(TOP + (1 - integrity) / self.depth * (BOTTOM - TOP), 1)


def plot(history: History) -> Markup:
    steps = history.steps
    figures = [step.running for step in steps] + [s.tally.integrity for s in steps if s.tally]
    worst = round(1 - min((figure for figure in figures if figure is not None), default=1), 9)
    scale = _Scale(len(steps), next((depth for depth in DEPTHS if depth >= worst), DEPTHS[-1]))
    sizes = {"few": FEW_STEPS, "some": SOME_STEPS, "more": MANY_STEPS}
    density = next((name for name, most in sizes.items() if len(steps) <= most), "many")
    picture = tag(
        "svg",
        _grid(history, scale),
        (_bar(step, index, scale) for index, step in enumerate(steps)),
        tag("g.casing", _curve(history, scale)),
        _curve(history, scale),
        (_marks(history, step, index, scale) for index, step in enumerate(steps)),
        height=HEIGHT,
        role="img",
        aria_label=f"Integrity by {history.terms.step}. The table below has the same figures.",
    )
    # The links are HTML, since a VS Code webview does not follow a link inside SVG.
    links = tag("div.columns", (_link(history, step, i) for i, step in enumerate(steps)))
    return tag(
        "figure",
        _legend(history),
        tag(f"div.plot.{density}", picture, links),
        tag("p.axis", history.terms.axis, aria_hidden="true"),
        tag("figcaption", _callouts(history), tag("p", history.terms.caption)),
    )


def hatching() -> Markup:
    """The fill of all that is corrupted, so that it differs from deleted by more than colour."""
    stripes = tag("rect.ground", width=5, height=5), tag("rect.stripe", width=3, height=5)
    pattern = tag(
        "pattern",
        stripes,
        id="hatching",
        width=5,
        height=5,
        patternUnits="userSpaceOnUse",
        patternTransform="rotate(45)",
    )
    return tag("svg.definitions", tag("defs", pattern), aria_hidden="true")


def swatch(kind: str) -> Markup:
    """The key to one kind of mark."""
    return tag("svg.swatch", _symbol(kind), viewBox="-8 -8 16 16", aria_hidden="true")


def anchor(step: Step) -> str:
    return f"step-{step.number}"


def _symbol(kind: str) -> Content:
    if kind in ("deleted", "corrupted"):
        return tag(f"rect.{kind}", x=-6, y=-6, width=12, height=12, rx=2)
    if kind == "running":
        return tag("line.curve", x1=-8, x2=8), tag("circle.running", r=4)
    if kind == "limit":
        return tag("line.limit", x1=-8, x2=9)
    if kind == "own":
        return tag("circle.own", r=5.5)
    shapes = {"critical": "M0-8 8 0 0 8-8 0Z", "failed": "M-5-5 5 5M5-5-5 5"}
    return tag(f"path.{kind}", d=shapes[kind])


def _legend(history: History) -> Markup:
    keys = {
        "running": history.terms.running,
        "own": history.terms.own if len(history.steps) <= MANY_STEPS else None,
        "deleted": "Deleted",
        "corrupted": "Corrupted",
        "critical": "Critical" * any(step.is_critical for step in history.steps),
        "limit": history.terms.own and f"{CRITICAL_LOSS * 100:g} points lost",
        "failed": "No score" * any(step.running is None for step in history.steps),
    }
    return tag("ul.legend", (tag("li", swatch(kind), name) for kind, name in keys.items() if name))


def _grid(history: History, scale: _Scale) -> Iterator[Markup]:
    for line in range(GRID_STEPS + 1):
        level = 1 - scale.depth * line / GRID_STEPS
        yield tag("line.grid", x2="100%", y1=scale.y(level), y2=scale.y(level))
        yield tag("text.level", percent(level), x=-8, y=scale.y(level) + 4)
    if history.terms.own:
        limit = scale.y(1 - CRITICAL_LOSS)
        yield tag("line.limit", x2="100%", y1=limit, y2=limit)
    strides = (digit * 10**power for power in count() for digit in (1, 2, 5))
    stride = next(stride for stride in strides if scale.steps <= stride * MAX_TICKS)
    for index in range(stride - 1, scale.steps, stride):
        if (step := history.steps[index]).running is not None:
            yield tag("text.tick", str(step.position), x=scale.x(index), y=AXIS + 16)
    yield tag("line.grid", x2="100%", y1=AXIS, y2=AXIS)


def _bar(step: Step, index: int, scale: _Scale) -> Iterator[Markup]:
    tally = step.tally
    if tally is None:
        return
    width = min(MAX_BAR_PERCENT, 70 / scale.steps)
    levels = 1, 1 - tally.deleted / max(tally.size, 1), tally.integrity
    for kind, (top, bottom) in zip(("deleted", "corrupted"), pairwise(levels), strict=True):
        if bottom < top:
            yield tag(
                f"rect.{kind}",
                x=scale.x(index, -width / 2),
                y=scale.y(top),
                width=f"{width:.3f}%",
                height=round(scale.y(bottom) - scale.y(top), 1),
            )


def _curve(history: History, scale: _Scale) -> Iterator[Markup]:
    """It starts from all intact at the left edge, and is broken at a step with no score."""
    places = ["0", *map(scale.x, range(scale.steps))]
    points = zip(places, [1.0, *(step.running for step in history.steps)], strict=True)
    for (x1, start), (x2, end) in pairwise(points):
        if start is not None and end is not None:
            yield tag("line.curve", x1=x1, y1=scale.y(start), x2=x2, y2=scale.y(end))


def _marks(history: History, step: Step, index: int, scale: _Scale) -> Iterator[Markup]:
    def at(y: float, content: Content, word: str = "") -> Markup:
        label = tag("text.word", word, y=-12 if y == AXIS else 22) if word else None
        return tag("svg.mark", content, label, x=scale.x(index), y=y)

    tally = step.tally
    if step.running is None or tally is None:
        yield tag("line.gap", x1=scale.x(index), x2=scale.x(index), y1=TOP, y2=AXIS)
        # On the axis, where it cannot be read as a figure.
        yield at(AXIS, _symbol("failed"), wording.NO_SCORE)
        return
    if history.terms.own and not step.is_critical:
        yield at(scale.y(tally.integrity), _symbol("own"))
    yield at(scale.y(step.running), tag("circle.running", r=4))
    if step.is_critical:
        level = tally.integrity if history.terms.own else step.running
        yield at(scale.y(level), _symbol("critical"), "critical")


def _link(history: History, step: Step, index: int) -> Markup:
    pairs = list(zip(wording.figure_names(history), wording.figures(history, step), strict=True))
    name = wording.title(history, step)
    status = ", ".join(text for text, _ in wording.statuses(step))
    tip = tag(
        "span.tip",
        tag("strong", f"{name}: {status}"),
        tag("span.gist", wording.gist(step.requests, GIST_LENGTH)),
        (tag("span.pair", tag("span", label), " ", tag("span", value)) for label, value in pairs),
    )
    is_stop = len(history.steps) <= SOME_STEPS or step.is_critical or step.running is None
    return tag(
        "a.early" if index < len(history.steps) / 2 else "a.late",
        tip,
        href=f"#{anchor(step)}",
        aria_label=f"{name}: {status}. {', '.join(map(' '.join, pairs))}",
        tabindex=None if is_stop else -1,
    )


def _callouts(history: History) -> Iterator[Markup]:
    """The marked steps in words, for where the plot has no room for any."""
    groups = {
        ("critical", "Critical"): [step for step in history.steps if step.is_critical],
        ("failed", "No score"): [step for step in history.steps if step.running is None],
    }
    for (kind, label), steps in groups.items():
        links = [
            (", " * bool(index), tag("a", wording.title(history, step), href=f"#{anchor(step)}"))
            for index, step in enumerate(steps)
        ]
        if links:
            yield tag("p.callout", swatch(kind), tag("strong", f"{label}: "), links)
