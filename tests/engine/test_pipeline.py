"""The list of rules."""

import subprocess
import sys

import pytest

from undrift.engine.judge.pipeline import RULES, rule_named


@pytest.mark.parametrize("module", RULES)
def test_every_rule_is_found_by_its_name_and_explains_itself(module):
    rule = rule_named(module.partition(".")[2].replace("_", "-"))
    assert rule.__name__.endswith(module) and rule.__doc__ and callable(rule.propose)


def test_a_turn_in_code_does_not_import_the_rules_for_documents():
    script = (
        "import sys, undrift\n"
        "undrift.review({'a.py': b'a = 1'}, {'a.py': b'a = 2'}, 'Fix it')\n"
        "print(*sys.modules)"
    )
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True)
    assert "judge.code.lone_value" in loaded
    assert not any(f"judge.{name}" in loaded for name in ("records", "tables", "prose", "trace"))
