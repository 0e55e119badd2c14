"""The short cuts that keep a long session cheap: they do less work, and give the same answers."""

import random
from collections import Counter

import pytest

from tests.workspace.project import DRIFT, FIX
from tests.workspace.turns import after_span, alarms, finding, turn
from undrift import review
from undrift.engine.context import Context
from undrift.engine.judge.history import presence
from undrift.engine.judge.history.files import FileState, carry, reverted
from undrift.engine.judge.history.passages import Passages
from undrift.engine.judge.history.presence import Presence
from undrift.engine.judge.history.undoing import Undoing
from undrift.engine.report.merge import PositionMap
from undrift.workspace.findings import later_events
from undrift.workspace.store import contents
from undrift.workspace.store.database import Store
from undrift.workspace.store.memo import SPARE_ANSWERS, Memo
from undrift.workspace.system import git

RULE = (
    "def rule_{0}(order):\n    total = order * {0}\n    log(total)\n    check(order)\n"
    "    return total\n\n\n"
)
RULES = "".join(map(RULE.format, range(40)))


@pytest.fixture
def work(monkeypatch):
    """Counts the costly steps."""
    counts = Counter()

    def count(owner, name):
        real = getattr(owner, name)

        def counted(*arguments, **options):
            counts[name] += 1
            return real(*arguments, **options)

        monkeypatch.setattr(owner, name, counted)

    count(Store, "load")
    count(git, "entries")
    count(later_events, "Orders")
    for name in ("merge", "carry", "Passages"):
        count(presence, name)
    return counts


def work_on_rule(project, workspace, number):
    with turn(workspace, f"In rule_{number}, change the factor to {number + 500}"):
        project.edit((f"order * {number}\n", f"order * {number + 500}\n"), path="rules.py")


@pytest.fixture
def session(project, workspace):
    """A finding stays open in a file that later turns work on."""
    project.write("rules.py", RULES)
    with turn(workspace, "In rule_0, change the factor to 500"):
        project.edit(("* 0\n", "* 500\n"), ("* 39\n", "* 93\n"), path="rules.py")
    workspace.view()
    return workspace


def test_a_later_turn_costs_a_new_process_no_more_work(project, session, opened, work):
    costs = []
    for number in range(1, 7):
        work_on_rule(project, session, number)
        work.clear()
        assert len(alarms(opened(project))) == 1
        costs.append(work - Counter(load=work["load"]))
    assert costs[-1] == costs[1]
    assert costs[-1]["merge"] == 1 and not costs[-1]["carry"]
    work.clear()
    view = opened(project).view()
    assert len(view.summary.explained) == 7
    assert not work


def test_a_turn_in_another_file_leaves_the_earlier_views_as_they_are(project, session, opened):
    work_on_rule(project, session, 1)
    work_on_rule(project, session, 2)
    earlier = session.view().turns[:-1]  # The last one is a copy, with its checks.
    with turn(session, "Add a note"):
        project.write("note.txt", "Prices exclude tax.\n")
    view = session.view()
    assert [was is now for was, now in zip(earlier, view.turns, strict=False)] == [True, True]
    fresh = opened(project).view()
    assert [each.findings for each in view.turns] == [each.findings for each in fresh.turns]
    assert view.running_integrity == fresh.running_integrity


def test_requested_changes_are_located_when_asked_even_after_closing(project, session, opened):
    work_on_rule(project, session, 1)
    session.view()
    project.edit(("def rule_0", "import os\n\n\ndef rule_0"), path="rules.py")
    with opened(project) as other:
        view = other.view()
    assert [after_span(entry).first_line for entry in view.summary.explained] == [5, 12]


def test_another_write_in_a_turn_asks_git_for_no_file_again(project, workspace, work):
    with turn(workspace):
        for change in (FIX, DRIFT):
            project.edit(change)
            workspace.refresh()
            work.clear()
            workspace.view()
    assert not work["entries"]
    assert finding(workspace, "5.40")


def test_only_the_last_used_contents_stay_in_memory(tmp_path, monkeypatch, work):
    monkeypatch.setattr(contents, "RECENT_BYTES", 5)
    store = Store(tmp_path / "store", tmp_path)
    recent = contents.Contents(tmp_path, store)
    digests = [recent.hold(b"%d" % number) for number in range(10)]
    assert [recent.load(digest) for digest in digests[5:]] == [b"5", b"6", b"7", b"8", b"9"]
    assert not work
    assert recent.load(digests[0]) == b"0"
    assert work == {"load": 1}
    store.close()


def test_gathering_goes_on_from_what_has_not_changed(tmp_path):
    store = Store(tmp_path / "store", tmp_path)

    def visited(*marks):
        memo, seen = Memo(store), []
        memo.load()
        found = memo.gather("question", marks, lambda n: seen.append(n) or [marks[n]])
        memo.save()
        assert found == list(marks)
        return seen

    assert visited(1, 2, 3) == [0, 1, 2]
    assert visited(1, 2, 3) == []
    assert visited(1, 2, 3, 4) == [3]
    assert visited(1, 2, 3, 5) == [3]
    assert visited(9, 2, 3, 5) == [0, 1, 2, 3]
    store.close()


def test_answers_that_nobody_asks_for_make_way(tmp_path):
    store = Store(tmp_path / "store", tmp_path)
    memo = Memo(store)
    for number in range(3 * SPARE_ANSWERS):
        memo.answer(number, lambda: "old")
        assert memo.answer("in use", lambda number=number: number) == 0
        memo.trim()
    assert memo.answer(0, lambda: "new") == "new"
    store.close()


def edited(chance, text, count):
    lines = text.splitlines(keepends=True)
    for _ in range(count):
        row, new = chance.randrange(len(lines)), f"    note({chance.randrange(999)})\n"
        choices = [[], [new], [lines[row], new], [lines[row].replace("total", "sum")]]
        lines[row : row + 1] = chance.choice(choices)
    return "".join(lines)


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
def test_merging_a_passage_gives_the_answer_of_merging_the_file(newline, work):
    chance, answers = random.Random(7), Counter()

    def stored(text):
        return text.replace("\n", newline).encode()

    old = RULES[: RULES.index("def rule_12")]
    for _ in range(12):
        files = {"a.py": stored(old)}, {"a.py": stored(edited(chance, old, 5))}
        modes = {"a.py": 0o644}
        report = review(*files, "Fix it", context=Context(modes_before=modes, modes_after=modes))
        entries = [e for e in (*report.findings, *report.explained) if e.revertible]
        for _ in range(6):
            mended = [entry.id for entry in entries if chance.random() < 0.4]
            text = report.revert(mended)["a.py"].decode().replace(newline, "\n")
            now = FileState(stored(edited(chance, text, 4)), 0o644)
            known = Presence(report, (), {"a.py": now}.get)
            for entry in entries:
                base, target = (reverted(report, ids, modes)["a.py"] for ids in ([], [entry.id]))
                answers[known.is_there(entry), carry(base, target, now).pending] += 1
    assert answers.keys() == {(True, True), (False, False)}
    assert work["merge"] > work["carry"]


def test_positions_are_those_of_the_whole_texts():
    chance = random.Random(7)
    for _ in range(20):
        new = edited(chance, RULES, chance.randint(1, 2))
        whole, passages = PositionMap(RULES, new), Passages(RULES, new)
        for line in range(1, RULES.count("\n") + 3):
            assert passages.start(line, 0) == whole.start(line, 0)
            assert passages.end(line, 0) == whole.end(line, 0)


def test_one_file_is_undone_as_the_whole_report_would_have_it():
    steps = "".join(f"    stock_{n} = count_shelf({n}) * weight\n" for n in range(8))
    moved = f"def inventory(weight):\n{steps}    return stock_0\n"
    before = {"a.py": RULES + moved, "b.py": "import os\n\n\n", "c.py": "size = 1\n"}
    after = {
        "a.py": RULES.replace("* 3\n", "* 33\n"),
        "b.py": before["b.py"] + moved.replace("shelf(3)", "shelf(30)"),
        "d.py": "new = True\n",
    }
    modes = dict.fromkeys(before, 0o644), dict.fromkeys(after, 0o755)
    sides = ({path: text.encode() for path, text in side.items()} for side in (before, after))
    report = review(*sides, "Fix it", context=Context(modes_before=modes[0], modes_after=modes[1]))
    assert report.blocks
    chance, undoing, paths = random.Random(7), Undoing(report), [*before, "d.py"]
    for _ in range(40):
        ids = [e.id for e in (*report.findings, *report.explained) if chance.random() < 0.5]
        assert undoing.files(paths, ids) == reverted(report, ids, paths)
