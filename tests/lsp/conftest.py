import pytest
import pytest_asyncio

from tests.lsp.editor import Editor
from tests.lsp.sample import BEFORE, write


@pytest.fixture(autouse=True)
def _private_home(tmp_path, monkeypatch):
    (tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.setenv("UNDRIFT_STATE_DIR", str(tmp_path / "state"))


@pytest.fixture
def file(tmp_path):
    file = tmp_path / "the shop" / "pricing.py"
    write(file, BEFORE)
    return file


@pytest_asyncio.fixture
async def launch():
    started = []

    async def launch(*folders, encoding="utf-16", capabilities=None):
        started.append(Editor(encoding))
        await started[-1].start(*folders, capabilities=capabilities)
        return started[-1]

    yield launch
    for editor in started:
        if not editor.client.stopped:
            await editor.stop()


@pytest_asyncio.fixture
async def editor(launch, file):
    return await launch(file.parent)
