"""The manual's table of distances holds against the outputs that an H100 gave."""

from pathlib import Path

import pytest

from parity.gpu import bundles, ulps


@pytest.fixture(scope="module")
def outcomes():
    return bundles.read_results(Path(ulps.__file__).with_suffix(".zip")).outcomes


@pytest.mark.parametrize("row", ulps.ROWS)
def test_an_op_is_as_near_to_the_card_as_the_manual_says(row, outcomes):
    # In f64 some functions are NumPy's, whose last bit varies with the CPU.
    for element in sorted(set(ulps.ROWS[row]) - {"f64"}):
        job = ulps.job_of(row, element)
        assert outcomes[job.name].digest == job.digest, "the inputs have changed: run them on a GPU again"
        assert ulps.distances(job, outcomes[job.name]).max(initial=0) <= ulps.documented()[row, element]
