import pytest

from tests.assistants.real import installs
from tests.assistants.real.user import User
from tests.packaging import needs


@pytest.fixture(params=installs.INSTALLS)
def user(request, repository, isolated_home):
    name = request.param
    if name not in installs.chosen():
        pytest.skip(f"set {installs.CHOICE}=all to run the real assistants")
    needs.prepared(installs.INSTALLS[name].stamp)
    return User(name, repository, isolated_home)
