import pytest

import parrotlet


@pytest.fixture(scope="session")
def wren():
    return parrotlet.load(threads=1)


@pytest.fixture(scope="session", params=["wren", "finch", "myna"])
def any_voice(request):
    return parrotlet.load(request.param, threads=1)
