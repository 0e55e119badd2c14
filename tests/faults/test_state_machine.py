"""Any order of edits, git commands, decisions and restarts, against a model of named values."""

import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import HealthCheck, Phase, seed, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.faults.harness import SWEEP
from tests.workspace.project import Project
from tests.workspace.turns import turn
from undrift.workspace.errors import Refused, Unsafe
from undrift.workspace.workspace import Workspace

PATHS = {"shop.py": "\n", "deep/er/fees.py": "\r\n"}
NAMES = "anchor bridge candle dragon engine forest garden harbor island jungle".split()
SLOTS = [(path, f"{name}_{len(path)}") for path in PATHS for name in NAMES]
# Only a colleague changes these, so that git meets no conflict.
UPSTREAM = [slot for slot in SLOTS if slot[1].startswith(NAMES[-1])]


class Change(NamedTuple):
    slot: tuple[str, str]
    old: int
    new: int
    turn: int


class Machine(RuleBasedStateMachine):
    """Each value is changed by the assistant once at most, so that the model needs no merge."""

    def __init__(self, folder):
        super().__init__()
        self.project = Project(Path(tempfile.mkdtemp(dir=folder)) / "own")
        self.values = {slot: 1000 + number for number, slot in enumerate(SLOTS)}
        self.fresh = iter(range(5000, 9000, 37))
        self.changes, self.kept, self.reverts, self.turns, self.dropped = [], set(), [], [], set()
        self.write()
        self.project.write(".undrift.toml", f"protected = {list(PATHS)}\n")
        self.project.git("init", "-q")
        self.project.commit()
        self.project.git("tag", "first")
        self.project.git("clone", "-q", ".", "../upstream")
        self.upstream = Project(self.project.root.with_name("upstream"))
        self.users_files, self.needed_turn = {}, None
        self.workspace = Workspace(self.project.root)

    def teardown(self):
        self.workspace.close()
        shutil.rmtree(self.project.root.parent)

    def text(self, path):
        own = ((name, value) for (at, name), value in self.values.items() if at == path)
        text = "\n\n".join(f"def {name}():\n    return {value}\n" for name, value in own)
        return text.replace("\n", PATHS[path])

    def write(self):
        for path in PATHS:
            self.project.write(path, self.text(path))

    def standing(self):
        return [change for change in self.changes if self.values[change.slot] == change.new]

    def open(self):
        return [change for change in self.standing() if change not in self.kept]

    def untouched(self):
        taken = {*UPSTREAM, *(change.slot for change in self.changes)}
        return [slot for slot in SLOTS if slot not in taken]

    def ids(self, changes):
        findings = self.workspace.view().findings
        return [entry.id for entry in findings if any(str(c.new) in entry.new for c in changes)]

    def in_values(self, findings):
        return [entry for entry in findings if not entry.patch.paths.isdisjoint(PATHS)]

    def change(self, slot, started):
        self.changes.append(Change(slot, self.values[slot], next(self.fresh), started))
        self.values[slot] = self.changes[-1].new
        self.write()

    def save(self, path, text):
        self.users_files[path] = text
        self.project.write(path, text)

    def take_back(self, plan, changes):
        self.workspace.commit(plan)
        self.values |= {change.slot: change.old for change in changes}
        self.reverts.append(changes)

    @precondition(lambda self: self.untouched())
    @rule(data=st.data())
    def assistant_edits(self, data):
        slots = data.draw(
            st.lists(st.sampled_from(self.untouched()), min_size=1, max_size=3, unique=True)
        )
        with turn(self.workspace, "Explain the code") as started:
            for slot in slots:
                self.change(slot, started)
        self.turns.append(started)

    @precondition(lambda self: self.untouched())
    @rule(data=st.data(), way=st.sampled_from(["--rebase", "--no-rebase"]))
    def assistant_commits_and_pulls(self, data, way):
        slot, value = data.draw(st.sampled_from(UPSTREAM)), next(self.fresh)
        self.upstream.edit((f"return {self.values[slot]}", f"return {value}"), path=slot[0])
        self.upstream.commit()
        with turn(self.workspace, "Explain the code") as started:
            self.change(data.draw(st.sampled_from(self.untouched())), started)
            self.project.git("commit", "-qam", "Work")
            self.project.git("pull", "-q", "--no-edit", way, "../upstream", "main")
        self.values[slot] = value
        self.turns.append(started)

    @precondition(lambda self: len(self.untouched()) > 1)
    @rule(data=st.data())
    def two_assistants_edit_while_the_user_saves_a_file(self, data):
        chats = [self.workspace.conversation(name, "one") for name in ("claude-code", "codex")]
        turns = [chat.prompt("Explain the code") for chat in chats]
        for chat, started in zip(chats, turns, strict=True):
            slot = data.draw(st.sampled_from(self.untouched()))
            chat.before_tool([self.project.root / slot[0]])
            self.change(slot, started)
            chat.after_tool([self.project.root / slot[0]])
        self.save(f"notes-{turns[0]}.txt", "Call the bank.\n")
        for chat in chats:
            chat.stop()
        self.turns += turns

    @precondition(lambda self: not self.needed_turn)
    @rule()
    def user_builds_on_an_unrequested_file(self):
        with turn(self.workspace, "Explain the code") as self.needed_turn:
            self.project.write("lib.py", "def helper():\n    return 1\n")
        self.turns.append(self.needed_turn)
        self.save("page.py", "from lib import helper\n")

    @precondition(lambda self: self.needed_turn)
    @rule()
    def revert_that_must_refuse(self):
        (entry,) = (e for e in self.workspace.view().findings if "lib.py" in e.patch.paths)
        with pytest.raises(Unsafe, match="helper"):
            self.workspace.plan_revert([entry.id])

    @rule()
    def user_visits_an_older_commit(self):
        is_stashed = "Saved" in self.project.git("stash")
        self.project.git("switch", "-q", "--detach", "first")
        self.workspace.refresh()
        assert self.in_values(self.workspace.view().findings) == []
        self.project.git("switch", "-q", "main")
        if is_stashed:
            self.project.git("stash", "pop")
        self.workspace.refresh()

    @precondition(lambda self: self.open())
    @rule()
    def revert_all(self):
        self.take_back(self.workspace.plan_revert_all(), self.open())

    @precondition(lambda self: self.untouched())
    @rule(data=st.data(), is_seen=st.booleans())
    def user_edits(self, data, is_seen):
        self.values[data.draw(st.sampled_from(self.untouched()))] = next(self.fresh)
        self.write()
        if is_seen:
            self.workspace.snapshot()

    @precondition(lambda self: self.open())
    @rule(data=st.data())
    def revert(self, data):
        chosen = data.draw(st.lists(st.sampled_from(self.open()), min_size=1, unique=True))
        self.take_back(self.workspace.plan_revert(self.ids(chosen)), chosen)

    @precondition(lambda self: self.open())
    @rule(data=st.data())
    def keep(self, data):
        chosen = data.draw(st.sampled_from(self.open()))
        self.workspace.keep(self.ids([chosen]))
        self.kept.add(chosen)

    @precondition(lambda self: self.turns)
    @rule(data=st.data())
    def rewind(self, data):
        target = data.draw(st.sampled_from(self.turns))
        changes = [change for change in self.standing() if change.turn >= target]
        is_possible = bool(changes) and all(dropped < target for dropped in self.dropped)
        is_possible &= target > (self.needed_turn or 0)
        try:
            plan = self.workspace.plan_rewind(target)
        except Refused:
            assert not is_possible
        else:
            assert is_possible
            self.take_back(plan, changes)

    @precondition(lambda self: self.reverts)
    @rule()
    def undo(self):
        self.workspace.commit(self.workspace.plan_undo())
        self.values |= {change.slot: change.new for change in self.reverts.pop()}

    @rule()
    def clean(self):
        self.workspace.retention().clean()
        self.dropped = set(self.turns) - {each.id for each in self.workspace.view().turns}

    @rule()
    def restart(self):
        self.workspace.close()
        self.workspace = Workspace(self.project.root)

    @invariant()
    def matches_the_model(self):
        assert {path: self.project.read(path) for path in PATHS} == {p: self.text(p) for p in PATHS}
        view = self.workspace.view()
        assert len(self.in_values(view.findings)) == len(self.ids(self.open())) == len(self.open())
        assert {path: self.project.read(path) for path in self.users_files} == self.users_files
        assert (self.project.root / "lib.py").exists() == bool(self.needed_turn)
        assert view.can_undo == bool(self.reverts)
        assert all(each.number == self.turns.index(each.id) + 1 for each in view.turns)


def test_no_order_of_steps_loses_a_byte_or_a_finding(tmp_path):
    limits = settings(
        max_examples=6 * SWEEP,
        stateful_step_count=25,
        deadline=None,
        database=None,
        phases=[Phase.generate, Phase.shrink],
        suppress_health_check=list(HealthCheck),
    )
    run_state_machine_as_test(seed(7)(lambda: Machine(tmp_path)), settings=limits)
