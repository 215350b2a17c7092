import os
from pathlib import Path

import pytest
import scipy.linalg  # noqa: F401  (its BLAS must be loaded to be limited)
from hypothesis import settings
from threadpoolctl import threadpool_limits

settings.register_profile("quick", derandomize=True, deadline=None, max_examples=25, database=None)
settings.load_profile("quick")

# The tests run side by side, where threads of BLAS would wait on each other.
threadpool_limits(1, "blas")


@pytest.fixture(scope="session")
def shared():
    """The folder that holds the public `data/` and `formats/`."""
    if "GRAPHFIELD_DATA" not in os.environ:
        pytest.skip("GRAPHFIELD_DATA is not set")
    return Path(os.environ["GRAPHFIELD_DATA"])
