from dataclasses import replace

import pytest

from benchmark.suites import open_suite


@pytest.fixture(scope="session")
def short():
    """The first scenes of a suite."""

    def first(name, scenes):
        suite = open_suite(name)
        return replace(suite, probes=suite.probes.first(scenes))

    return first
