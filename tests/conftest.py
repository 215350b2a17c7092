import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")


@pytest.fixture(scope="session")
def shared():
    """The folder that holds the public `data/` and `formats/`."""
    if "GRAPHFIELD_DATA" not in os.environ:
        pytest.skip("GRAPHFIELD_DATA is not set")
    return Path(os.environ["GRAPHFIELD_DATA"])
