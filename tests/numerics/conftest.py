import numpy as np
import pytest


@pytest.fixture(autouse=True)
def silent_numpy():
    """The runtime does this around every launch."""
    with np.errstate(all="ignore"):
        yield
