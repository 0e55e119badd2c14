import pytest

from tests.checks.checking import Checked


@pytest.fixture
def checked(repository):
    with Checked(repository) as checked:
        yield checked
