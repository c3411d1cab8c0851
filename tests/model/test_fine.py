"""The parts of the fine stage that are not learned."""

import numpy as np
import pytest
import skimage.data
import torch

from model.network.gated import matching
from model.network.gated.planes import fit_planes
from model.network.gated.search import search


def pair(frames):
    tensors = torch.from_numpy(np.stack(frames)).permute(0, 3, 1, 2) / 255
    return matching.Pair(*(matching.pyramid(frame[None], 3) for frame in tensors))


@pytest.mark.parametrize(("u", "v", "guess"), [(7, -5, 0), (-8, 0, 0), (13, 4, 9)])
def test_the_search_finds_a_shift_from_a_poor_guess(u, v, guess):
    photo = skimage.data.immunohistochemistry()
    frames = pair([photo[100 - t * v :, 100 - t * u :][:64, :96] for t in (0, 1)])
    find = search(frames, torch.full((1, 2, 64, 96), float(guess)))
    assert find.flow[0, :, 5:-5, 5:-5].permute(1, 2, 0).numpy() == pytest.approx(np.full((6, 14, 2), (u, v)))
    assert find.merit[0, 1, 5:-5, 5:-5].min() > 2
    assert find.finer(31, 48).flow[0, :, 16, 20].tolist() == pytest.approx([2 * u, 2 * v])


def test_a_grating_has_no_one_match():
    wave = 128 + 100 * np.sin(np.arange(99) * 2 * np.pi / 12)
    frames = pair([np.tile(wave[t:][:96, None], (64, 1, 3)).astype(np.uint8) for t in (3, 0)])
    assert search(frames, torch.zeros(1, 2, 64, 96)).merit[0, 1].max() < 0.1


@pytest.mark.parametrize("size", [(21, 30), (270, 480)])
def test_planes_carry_a_growing_flow_into_a_strip_that_has_no_weight(size):
    x, y = matching.destinations(torch.zeros(1, 2, *size)).split(1, dim=1)
    truth = torch.cat([0.2 * x - 0.1 * y, 0.5 * y], dim=1)
    known = y < size[0] - 4
    fitted = fit_planes(truth * known, known + 1e-5)
    assert (fitted - truth)[..., -4:, :].abs().max() < 1  # Repeating the last known row would be 2 out.
