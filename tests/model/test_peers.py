import os
from importlib import import_module
from pathlib import Path

import numpy as np
import pytest
import torch

import model
from benchmark.data import store
from model.network.ptlflow_model import PtlflowModel
from model.weights import torch_files
from multiorder.errors import InputError, UnavailableError

RAFT_SMALL = store.folder().absolute() / "weights" / "raft-small.pth"


@pytest.mark.skipif(not RAFT_SMALL.exists(), reason="needs a trained RAFT-small in MULTIORDER_DATA/weights")
@pytest.mark.parametrize(("height", "width"), [(67, 93), (131, 173)])
def test_raft_recovers_a_translation_at_odd_sizes(height, width, pan):
    flow = model.load(f"raft_small:{RAFT_SMALL}")(pan(4, -3, frames=4, height=height, width=width))
    assert flow.shape == (height, width, 2)
    assert np.median(flow, axis=(0, 1)) == pytest.approx((4, -3), abs=0.2)


def test_gmflow_runs_the_saved_weights_on_the_middle_pair_in_bgr(tmp_path, pan):
    import ptlflow

    network, frames = ptlflow.get_model("gmflow").eval(), pan(2, 1, frames=5, height=128)
    torch.save({"model": network.state_dict()}, tmp_path / "gmflow.pth")
    with torch.no_grad():
        expected = network({"images": torch.tensor(frames[2:4, ..., ::-1].copy()).permute(0, 3, 1, 2)[None] / 255})
    flow = model.load(f"gmflow:{tmp_path / 'gmflow.pth'}", device="cpu")(frames)
    assert flow == pytest.approx(expected["flows"][0, 0].permute(1, 2, 0).numpy(), abs=0.02)


def test_videoflow_gets_the_frames_on_both_sides():
    peer, seen = PtlflowModel("videoflow_bof").eval(), []
    peer.network.register_forward_pre_hook(lambda module, inputs: seen.append(inputs[0]["images"][0, :, 0, 0, 0] * 16))
    with torch.no_grad():
        flow = peer(torch.arange(16.0).view(1, 16, 1, 1, 1).expand(1, 16, 3, 128, 128) / 16)[-1]
    assert seen[0].tolist() == [6, 7, 8] and flow.shape == (1, 2, 128, 128)


def test_a_checkpoint_from_before_torch_1_6_is_read_whole_or_refused(tmp_path):
    grid = torch.arange(12.0).view(3, 4)
    saved = {"grid": grid, "part": grid[1:].T, "count": torch.tensor(7), "half": grid.half(), "none": torch.ones(0)}
    torch.save({"model": saved, "step": 3}, old := tmp_path / "a.pth", _use_new_zipfile_serialization=False)
    torch.testing.assert_close(torch_files.read(old), {"model": saved, "step": 3}, rtol=0, atol=0)
    for damaged in (old.read_bytes()[:-4], old.read_bytes()[:200], b"", b"a note"):
        old.write_bytes(damaged)
        with pytest.raises(InputError, match="plain tensors"):
            model.load(f"raft_small:{old}")


@pytest.mark.parametrize("zipped", [True, False])
def test_a_checkpoint_is_never_unpickled(tmp_path, zipped):
    class Trap:
        def __reduce__(self):
            return os.mkdir, (str(tmp_path / "ran"),)

    torch.save({"state_dict": Trap()}, tmp_path / "a.pth", _use_new_zipfile_serialization=zipped)
    with pytest.raises(InputError, match="plain tensors"):
        model.load(f"raft:{tmp_path / 'a.pth'}")
    assert not (tmp_path / "ran").exists()


def test_official_weights_that_cannot_be_had_name_their_command(tmp_path, serve, monkeypatch):
    monkeypatch.setenv("TORCH_HOME", str(tmp_path))
    peer = PtlflowModel("raft")
    peer.network.pretrained_checkpoints = {"sintel": f"{serve(tmp_path).url}/raft-sintel-fb44381e.ckpt"}
    with pytest.raises(UnavailableError, match="curl -L"):
        peer.load_weights()
    assert not Path(tmp_path, "hub").exists()


def test_a_checkpoints_hyper_parameters_are_applied_and_memflow_forgets_other_clips(tmp_path, pan):
    weights = PtlflowModel("memflow").network.state_dict()
    torch.save({"state_dict": weights, "hyper_parameters": {"train_size": [368, 496]}}, tmp_path / "a.ckpt")
    peer = model.load(f"memflow:{tmp_path / 'a.ckpt'}")
    peer.network.network.decoder_depth = 2
    assert list(peer.network.network.train_size) == [368, 496]
    first = peer(pan(1, 0, frames=4))
    peer(pan(0, 3, frames=4, width=160))
    assert (peer(pan(1, 0, frames=4)) == first).all()


@pytest.mark.parametrize(
    ("name", "options", "shown", "field"),
    [("memfof", {"backbone_weights": None, "dim": 32}, [6, 7, 8], 0), ("streamflow", {}, [6, 7, 8, 9], 1)],
)
@torch.no_grad()
def test_networks_of_several_frames_report_the_middle_pair(name, options, shown, field):
    peer, clip = PtlflowModel(name, iters=1, **options).eval(), torch.rand(1, 16, 3, 256, 256)
    expected = peer.network({"images": clip[:, shown].flip(2)})["flows"][:, field]
    assert torch.equal(peer(clip)[-1].nan_to_num(), expected.nan_to_num())


def test_splatflow_says_what_it_needs(monkeypatch):
    monkeypatch.setattr(import_module("ptlflow.models.splatflow.splatflow"), "forward_warping", None)
    with pytest.raises(InputError, match="CUDA GPU.*cupy"):
        model.load("splatflow")
