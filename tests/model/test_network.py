import numpy as np
import pytest
import torch
from scipy import ndimage

from model.network import factory, integration
from model.network.architecture import ARCHITECTURES
from model.network.channels import FrontEnd
from model.network.gated.dominance import dominated
from model.network.gated.pursuit import unexplained_change
from model.network.history import History
from model.network.motion_energy import MotionEnergy
from model.network.resampling import halve


def grating(frequency, theta, speed):
    t, y, x = torch.meshgrid(torch.arange(6), torch.arange(31), torch.arange(31), indexing="ij")
    return torch.sin(2 * torch.pi * frequency * (x * np.cos(theta) + y * np.sin(theta) - speed * t))[:, None]


@pytest.mark.parametrize("unit", [0, 3, 10, 21, 46, 63])
@torch.no_grad()
def test_a_motion_energy_unit_prefers_its_own_direction_and_speed(unit):
    bank = MotionEnergy(16, frames=6)
    frequency, (u, v) = bank.spatial_frequency[unit // 4].item(), bank.preferred_velocity()[unit].tolist()
    theta, speed = np.arctan2(v, u), np.hypot(u, v)

    def best(gratings):
        return bank(torch.stack(gratings)).flatten(1, 2)[:, unit, 15, 15].argmax()

    assert best([grating(frequency, theta + turn, speed) for turn in np.arange(12) * np.pi / 6]) == 0
    assert best([grating(frequency, theta, speed * factor) for factor in (1, 0, 0.5, 0.75, 1.33, 2, -1)]) == 0


def test_halving_is_a_gaussian_pyramid():
    picture = np.random.default_rng(0).random((13, 18), np.float32)
    taps = np.array([1, 4, 6, 4, 1]) / 16
    expected = ndimage.convolve(picture, np.outer(taps, taps), mode="nearest")[::2, ::2]
    assert halve(torch.from_numpy(picture)).numpy() == pytest.approx(expected, abs=1e-6)


@torch.no_grad()
def test_the_graph_is_equation_5():
    torch.manual_seed(0)
    graph, state = integration.MotionGraph(8), torch.randn(1, 8, 5, 6)
    nodes = graph.projection(state).flatten(2)[0].T
    adjacency = torch.exp(10 * graph.sharpness_logit.sigmoid() * torch.cosine_similarity(nodes[:, None], nodes, dim=2))
    scale = torch.diag(adjacency.sum(1) ** -0.5)
    expected = scale @ adjacency @ scale @ state.flatten(2)[0].T
    assert torch.allclose(graph(state).flatten(2)[0].T, expected, atol=1e-4)


@torch.no_grad()
def test_the_linear_control_is_linear():
    torch.manual_seed(0)
    front, (a, b) = FrontEnd(8, 4, linear=True), torch.rand(2, 1, 16, 3, 32, 32)
    mixed, of_a, of_b = (front(clip, History()) for clip in ((a + b) / 2, a, b))
    assert torch.allclose(mixed, (of_a + of_b) / 2, atol=1e-4)


@pytest.mark.parametrize("name", [*ARCHITECTURES, "dual@narrow"])
def test_every_architecture_has_gradients_at_odd_sizes(name):
    network = factory.build(factory.describe(name))
    stages = network(torch.rand(1, 16, 3, 33, 47))
    assert [tuple(flow.shape) for flow in stages] == [(1, 2, 5, 6)] * 5
    stages[-1].sum().backward()
    assert all(weight.grad.isfinite().all() for weight in network.parameters() if weight.requires_grad)


@pytest.mark.parametrize(("u", "v"), [(3, -2), (0, 11)])
def test_pursuit_leaves_only_the_change_that_a_pan_does_not_explain(u, v, pan):
    before, after = torch.from_numpy(pan(u, v, frames=2)).permute(0, 3, 1, 2)[:, None] / 255
    after[..., 40:50, 60:70] += 0.3
    change, followed = unexplained_change(before, after)
    assert followed.item() and change[..., 40:50, 60:70].mean().item() == pytest.approx(0.3, abs=0.02)
    assert change[..., :35, :].abs().mean() < 0.1 * (after - before).abs().mean()
    assert not unexplained_change(before, 1 - after)[1].item()
    assert not unexplained_change(before, 1 - before)[1].item()


@torch.no_grad()
def test_a_large_window_gives_the_same_features_in_parts(monkeypatch):
    front, clip = FrontEnd(8, 4).eval(), torch.rand(1, 16, 3, 32, 32)
    front.pursuit = True
    whole = front(clip, History())
    monkeypatch.setattr("model.network.channels.MOST_PIXELS", 0)
    assert torch.allclose(front(clip, History()), whole, atol=1e-4)


@pytest.mark.parametrize(
    ("flow", "energy", "expected"),
    [
        ((-3, 1), 0.2, (3, -1)),
        ((-3, 1), 0.02, (-3, 1)),
        ((-2, 3), 0.2, (-2, 3)),
        ((3, 0), 0.2, (3, 0)),
        ((0, 0), 0, (0, 0)),
    ],
)
def test_only_a_flow_straight_against_coherent_energy_is_turned(flow, energy, expected):
    flow, rightward = (torch.tensor(one).float()[None, :, None, None].expand(1, 2, 4, 5) for one in (flow, (energy, 0)))
    assert dominated(flow, rightward)[0, :, 2, 2].tolist() == pytest.approx(expected)


def test_a_lone_thing_on_a_blank_ground_is_not_followed(pan):
    frames = torch.full((2, 3, 128, 128), 0.5)
    frames[..., 40:88, 40:88] = torch.from_numpy(pan(2, 0, height=48, width=48)[:2]).permute(0, 3, 1, 2) / 255
    change, followed = unexplained_change(frames[:1], frames[1:])
    assert not followed.item() and torch.equal(change, frames[1:] - frames[:1])
