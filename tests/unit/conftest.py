import random

import pytest

from ..sandbox import builders


@pytest.fixture(autouse=True, scope="package")
def _fixed_clock():
    # pytest-ansible makes the collection importable only after this file is loaded.
    from .world import NOW

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(builders, "now", lambda: NOW)
        yield


@pytest.fixture(params=range(12))
def chance(request):
    return random.Random(request.param)
