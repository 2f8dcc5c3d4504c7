import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=50,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def corpora():
    """The folder of real corpora, which are not part of the repository."""
    if "GRAMLET_CORPORA" not in os.environ:
        pytest.skip("set GRAMLET_CORPORA to the folder of real corpora")
    return Path(os.environ["GRAMLET_CORPORA"]).resolve()
