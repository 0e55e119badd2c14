"""The HTML report in Chromium."""

from itertools import pairwise

import pytest
from playwright.sync_api import sync_playwright

from tests.editors.code_server import BROWSER_FLAGS
from tests.packaging import needs
from tests.reporting import samples
from undrift.reporting.page import to_html

PHONE = {"width": 320, "height": 700}
DESK = {"width": 1100, "height": 800}
OPEN_ALL = "document.querySelectorAll('details').forEach(fold => fold.open = true)"
TAGS = "[...document.querySelectorAll('*')].map(element => element.localName)"
# The WCAG ratio of each piece of text to the nearest background behind it.
CONTRASTS = """() => {
  const luminance = colour => colour.match(/[\\d.]+/g).slice(0, 3)
    .map(part => part / 255)
    .map(part => part <= 0.04045 ? part / 12.92 : ((part + 0.055) / 1.055) ** 2.4)
    .reduce((sum, part, index) => sum + part * [0.2126, 0.7152, 0.0722][index], 0);
  const ground = element => {
    const colour = getComputedStyle(element).backgroundColor;
    return colour.startsWith('rgb(') ? colour : ground(element.parentElement);
  };
  const hasText = element => [...element.childNodes].some(node => node.data?.trim());
  return [...document.body.querySelectorAll('*')].filter(hasText).map(element => {
    const style = getComputedStyle(element);
    const ink = element instanceof SVGElement ? style.fill : style.color;
    const pair = [luminance(ink) + 0.05, luminance(ground(element)) + 0.05];
    return [Math.max(...pair) / Math.min(...pair), element.outerHTML.slice(0, 80)];
  });
}"""


@pytest.fixture(scope="module")
def tab():
    """One for all tests, since opening it takes longer than they do."""
    chromium, events = needs.program("chromium"), []
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=BROWSER_FLAGS)
        page = browser.new_page()
        page.on("request", lambda request: events.append(request.url))
        page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
        page.on("console", lambda message: events.append(message.text))
        yield page, events
        browser.close()


@pytest.fixture
def show(tab, tmp_path):
    """Opens a history's page, which must not load, ask or complain of anything."""
    page, events = tab
    opened = []
    events.clear()

    def open_page(history, size=DESK):
        file = tmp_path / f"{len(opened)}.html"
        file.write_bytes(to_html(history).encode())
        opened.append(file.as_uri())
        page.set_viewport_size(size)
        page.goto(file.as_uri())
        return page

    yield open_page
    assert events == opened


def centre(locator):
    box = locator.bounding_box()
    return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2


def test_users_text_makes_no_element_and_is_all_visible(show):
    usual = show(samples.filled_with("plain")).evaluate(TAGS)
    text = "</title></style>\"'><img src=x.png onerror=alert(1)><script>alert(2)</script>&lt;"
    page = show(samples.filled_with(text))
    assert page.evaluate(TAGS) == usual
    assert page.locator(".said").inner_text() == text
    assert page.title() == f"Session report · {text} · undrift"

    page = show(samples.filled_with("a\u202eb\x1b\x00\u200b\udce9\ud83d\rc"))
    assert page.locator(".said").inner_text() == r"a\u202eb\x1b\x00\u200b\xe9\ud83d\rc"
    assert all(char.isprintable() or char == "\n" for char in page.content())


def test_the_policy_stops_a_script_that_got_in(tab, tmp_path):
    page, file = tab[0], tmp_path / "report.html"
    script = "<script>document.title = 'ran'</script></main>"
    file.write_bytes(to_html(samples.chain(1)).replace("</main>", script).encode())
    with page.expect_console_message(lambda message: "Content Security Policy" in message.text):
        page.goto(file.as_uri())
    assert page.locator("script").count() == 1 and page.title() != "ran"


def test_each_finding_has_its_change_marked_and_its_remedy(show):
    page = show(samples.varied())
    finding, manual = page.locator("#step-2 .entry").all()
    assert finding.locator("del").all_inner_texts() == ["4.50"]
    assert finding.locator("ins").all_inner_texts() == ["5.40"]
    assert f"undrift revert {samples.FINDING.id}" in finding.inner_text()
    assert "manual cannot be reverted" in manual.inner_text()
    card = page.locator("#step-2").inner_text()
    assert "pricing.py:12 F821" in card and "undrift checks" in card and "undrift rewind 2" in card
    assert page.locator(".step > header .badges").all_text_contents()[2:] == [
        "1 archived",
        "rewound",
        "1 file not checked",
        "still open",
    ]
    assert not page.locator("#step-1 .entry").is_visible()


def test_marks_lie_at_their_figures_and_link_to_their_turn(show):
    page = show(samples.session(samples.turn(1), samples.turn(2, 150, 50, running=0.95)))
    levels = [centre(line)[1] for line in page.locator(".plot .grid").all()]
    labels = dict(zip(page.locator(".level").all_text_contents(), levels, strict=False))
    x, y = centre(page.locator(".plot .critical"))
    assert y == pytest.approx(labels["80%"], abs=1)
    assert centre(page.locator(".plot .running").last) == pytest.approx((x, labels["95%"]), abs=1)
    assert page.locator(".plot .corrupted").bounding_box()["y"] == pytest.approx(
        labels["85%"], abs=1
    )
    assert page.locator(".word").all_text_contents() == ["critical"]
    page.mouse.move(x, y)
    assert "Turn 2: critical" in page.locator(".tip:visible").inner_text()
    page.mouse.click(x, y)
    assert page.locator(":focus h3").inner_text() == "Turn 2"


def test_a_failed_round_trip_has_no_point_and_is_not_clean(show):
    page = show(samples.round_trips())
    assert page.locator(".plot .running").count() == 2
    assert page.locator(".casing .curve").count() == 1
    assert page.locator(".tick").all_text_contents() == ["2", "6"]
    card = page.locator("#step-2").inner_text()
    assert "did not finish" in card and "It timed out." in card and "Join the years" in card
    assert "after 2 round trips" in page.locator(".headline").inner_text()
    assert "clean" not in card and "%" not in card
    assert "undrift re" not in page.locator("main").inner_text()


def test_the_keyboard_reaches_everything_and_its_focus_shows(show):
    page = show(samples.varied())
    page.keyboard.press("Tab")
    assert page.locator(":focus").bounding_box()["y"] >= 0
    page.keyboard.press("Enter")
    page.keyboard.press("Tab")
    page.keyboard.press("Enter")
    assert page.locator("#step-1 .said").is_visible()

    page = show(samples.varied())
    stops = "[...document.querySelectorAll('a, summary')]"
    for index in range(page.evaluate(f"{stops}.length")):
        page.keyboard.press("Tab")
        focus = f"[{stops}.indexOf(e = document.activeElement), getComputedStyle(e).outlineStyle]"
        assert page.evaluate(focus) == [index, "solid"]


@pytest.mark.parametrize(
    ("system", "classes", "is_dark"),
    [
        ("light", "", False),
        ("dark", "", True),
        ("dark", "vscode-light", False),
        ("light", "vscode-dark", True),
        ("light", "vscode-high-contrast", True),
        ("dark", "vscode-high-contrast-light vscode-high-contrast", False),
    ],
)
def test_each_theme_is_followed_with_enough_contrast(show, system, classes, is_dark):
    page = show(samples.varied())
    page.emulate_media(color_scheme=system)
    page.evaluate("classes => document.body.className = classes", classes)
    red = page.evaluate("+getComputedStyle(document.body).backgroundColor.match(/\\d+/)")
    assert (red < 128) == is_dark
    ratio, element = min(page.evaluate(CONTRASTS))
    assert ratio >= 4.5, element


@pytest.mark.parametrize("length", [1, 5, 200])
def test_the_plot_is_readable_on_a_phone(show, length):
    page = show(samples.chain(length), PHONE)
    ticks = [tick.bounding_box() for tick in page.locator(".tick").all()]
    assert ticks and all(a["x"] + a["width"] < b["x"] for a, b in pairwise(ticks))
    assert page.locator(".history tbody tr").count() == length
    critical = [f"Turn {number}" for number in range(3, length + 1, 50)]
    assert page.locator(".callout a").all_inner_texts() == critical
    assert page.locator(".columns a:not([tabindex])").count() <= 5


@pytest.mark.parametrize("history", [samples.varied(), samples.filled_with("long" * 100)])
def test_nothing_is_wider_than_a_phone(show, history):
    page = show(history, PHONE)
    page.evaluate(OPEN_ALL)
    assert page.evaluate("document.documentElement.scrollWidth") == PHONE["width"]
    cells = "[...document.querySelectorAll('tbody :is(th, td)')]"
    assert page.evaluate(f"{cells}.every(cell => cell.scrollWidth <= cell.clientWidth)")


def test_an_empty_session_claims_no_score(show):
    assert show(samples.session()).locator("main").inner_text() == (
        "There is no turn yet, so nothing was checked."
    )
