"""Pins every generated suite, since a leaderboard entry holds only for the clips that it was scored on.

A suite that must change gets a new version and new entries. Then run this file to pin it again.
"""

from pathlib import Path

import numpy as np
import pytest

from benchmark.suites import open_suite

GOLDEN = Path(__file__).with_name("golden_clips.npz")
OWN_VELOCITIES = ["second-order-synthetic", "second-order-hard", "second-order-novel", "second-order-novel-moving"]
SUITES = ["second-order", *OWN_VELOCITIES]
NEAR, ANYWHERE = np.arange(214, 300, 12), np.arange(30, 512, 110)


def samples(suite):
    """Pixels of every frame, in the carrier and around it: the n-th modulation of the n-th scene."""
    for scene, modulation in enumerate(suite.probes.groups, start=1):
        frames = suite.frames((str(scene), modulation))
        grids = [frames[:, places][:, :, places].ravel() for places in (NEAR, ANYWHERE)]
        yield f"{suite.name}@{suite.version}/{modulation}", np.concatenate(grids)


@pytest.mark.parametrize("name", [pytest.param("second-order", marks=pytest.mark.download), *OWN_VELOCITIES])
def test_a_clip_of_each_modulation_is_as_pinned(name):
    golden = np.load(GOLDEN)
    found = dict(samples(open_suite(name)))
    assert set(found) == {key for key in golden if key.startswith(f"{name}@")} - {f"{name}@truth"}
    for key, pixels in found.items():
        # Processors round differently, which moves some pixels by a level or two. Any change of a stimulus does more.
        change = np.abs(pixels - golden[key].astype(int))
        assert change.mean() < 0.1 and np.mean(change > 2) < 0.002, key


@pytest.mark.parametrize("name", OWN_VELOCITIES)
def test_every_velocity_is_as_pinned(name):
    assert open_suite(name).probes.truth == pytest.approx(np.load(GOLDEN)[f"{name}@truth"], abs=1e-9)


if __name__ == "__main__":
    pinned = {key: pixels for name in SUITES for key, pixels in samples(open_suite(name))}
    np.savez_compressed(GOLDEN, **pinned, **{f"{name}@truth": open_suite(name).probes.truth for name in OWN_VELOCITIES})
