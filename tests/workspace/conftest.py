from contextlib import ExitStack

import pytest

from undrift.workspace.workspace import Workspace


@pytest.fixture
def opened():
    """Opens a project's workspace. Each call stands for another process."""
    with ExitStack() as stack:
        yield lambda project: stack.enter_context(Workspace(project.root))


@pytest.fixture
def workspace(project, opened):
    return opened(project)
