"""The examples in the pages about the engine are true."""

import json
import re

from tests.engine.check import check, error
from tests.engine.shop import FIX, REQUEST, SHOP
from tests.run import ROOT


def example(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.search(rf"```{language}\n(.*?)```", text, re.DOTALL)[1]


def test_the_api_example_runs_and_its_json_has_the_real_keys():
    names = {}
    exec(example("api.md", "python"), names)
    real, shown = names["report"].to_dict(), json.loads(example("api.md", "json"))
    assert real.keys() == shown.keys()
    for part in ("findings", "explained"):
        assert [entry.keys() for entry in real[part]] == [entry.keys() for entry in shown[part]]


def test_the_example_settings_apply():
    files = SHOP | {".undrift.toml": example("settings.md", "toml"), "LICENSE": "MIT\n"}
    outcome = check(
        REQUEST, files, FIX, [("LICENSE", "MIT", "ISC")], finds=[error("limit-crossed")]
    )
    assert outcome.unchecked == {}
