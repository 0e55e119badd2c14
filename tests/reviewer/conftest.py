import pytest

from tests.reviewer.answers import Model


@pytest.fixture
def model(tmp_path_factory):
    model = Model(tmp_path_factory.mktemp("model"))
    yield model
    model.release()
