"""RAFT, GMFlow and ptlflow's other networks, behind our tensor convention."""

import contextlib
import pickle
import sys
import warnings
from pathlib import Path
from typing import Any
from urllib.parse import urlparse

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from model.weights import checkpoints, torch_files
from multiorder.download import download
from multiorder.errors import InputError, MissingExtraError, UnavailableError, require_extra
from multiorder.media.clips import around_middle

PAST_AND_FUTURE = {
    "videoflow_bof": (1, 1),
    "videoflow_mof": (2, 2),
    "splatflow": (1, 1),
    "memfof": (1, 1),
    "streamflow": (1, 2),
    "memflow": (1, 1),
    "memflow_t": (1, 1),
}
"""The frames that a network sees before and after the one whose flow it reports."""
SMALLEST_SIDE = 128
"""Below this, RAFT's correlation pyramid gives NaN. MEMFOF's begins an octave lower."""
MULTIPLE = 32
UNREADABLE = (
    pickle.UnpicklingError,
    RuntimeError,
    EOFError,
    OSError,
    AttributeError,
    TypeError,
    LookupError,
    ValueError,
)


def require_ptlflow() -> None:
    """Refuse to go on without ptlflow, whose own metadata would hold Python and several libraries back."""
    require_extra("baselines", "ptlflow", "timm", then="pip install --no-deps --ignore-requires-python ptlflow==0.4.2")


def _ptlflow() -> Any:
    require_ptlflow()
    with contextlib.redirect_stdout(sys.stderr), warnings.catch_warnings(action="ignore"):
        import ptlflow
    from loguru import logger

    logger.disable("ptlflow")
    return ptlflow


def names() -> list[str]:
    """Every network that ptlflow has."""
    return list(_ptlflow().get_model_names())


class PtlflowModel(nn.Module):
    """A ptlflow network, untrained until ``load_weights``."""

    def __init__(self, name: str, **options: Any) -> None:
        super().__init__()
        self.name = name
        self.frames = sum(PAST_AND_FUTURE.get(name, (0, 1))) + 1
        try:
            with contextlib.redirect_stdout(sys.stderr):
                self.network = _ptlflow().get_model_reference(name)(**options)
        except (TypeError, ValueError) as error:
            raise InputError(f"ptlflow cannot build {name}{f' with {options}' if options else ''}: {error}") from error
        except ImportError as error:
            raise MissingExtraError(
                f"ptlflow's {name} needs more than is installed, and perhaps a CUDA GPU: {error}"
            ) from error
        except OSError as error:
            raise UnavailableError(f"{name} begins by downloading a backbone, which failed: {error}") from error

    def forward(self, clip: Tensor) -> list[Tensor]:
        """RGB ``(B, T, 3, H, W)`` to the middle frame's flow; in training, every iteration's."""
        length, (height, width) = clip.shape[1], clip.shape[-2:]
        past, future = PAST_AND_FUTURE.get(self.name, (0, 1))
        frames = around_middle(length, -past, past + future + 1)
        right, bottom = (
            max(SMALLEST_SIDE * (1 + (self.name == "memfof")) - side, -side % MULTIPLE) for side in (width, height)
        )
        bgr = F.pad(clip[:, frames].flip(2).flatten(0, 1), (0, right, 0, bottom), mode="replicate")
        try:
            outputs = self._run(bgr.unflatten(0, (len(clip), -1)))
        except (RuntimeError, AssertionError, TypeError) as error:
            raise InputError(f"ptlflow's {self.name} failed on frames of {width}×{height} ({error!r})") from error
        flows = outputs["flows"]
        # Some give a flow for every pair, and some for every frame that has two neighbours.
        final = flows[:, {past + future: past, past + future - 1: past - 1}.get(flows.shape[1], 0)]
        earlier = [flow for flow in outputs.get("flow_preds", [])[:-1] if getattr(flow, "shape", None) == final.shape]
        return [flow[..., :height, :width] for flow in (*earlier, final)]

    def _run(self, images: Tensor) -> dict[str, Any]:
        if not hasattr(self.network, "clear_memory"):
            return dict(self.network({"images": images}))
        # MemFlow remembers the pairs that it has seen, so it starts afresh and sees the one before.
        self.network.clear_memory()
        self.network({"images": images[:, :2]})
        return dict(self.network({"images": images[:, 1:]}))

    def load_weights(self, weights: str = "") -> Path:
        """Load a checkpoint file, or official weights by name, and return the file."""
        path = Path(weights) if Path(weights).is_file() else self._official(weights)
        if path.suffix == ".safetensors":
            tensors = checkpoints.read_tensors(path)
        else:
            try:
                stored = torch_files.read(path)
                tensors = dict(stored.get("state_dict") or stored.get("model") or stored)
            except UNREADABLE as error:
                raise InputError(f"{path} is not a checkpoint of plain tensors, the only kind that is read") from error
            if "hyper_parameters" in stored and stored.get("state_dict", {}).keys() == self.network.state_dict().keys():
                checkpoints.fill(self.network, tensors, path)
                _ptlflow().restore_model(
                    self.network, str(path)
                )  # It applies those, and reads plain tensors alone too.
                return path
        # Wrappers, ours and DataParallel, put their own name before every weight's.
        for wrapper in ("module.", "network."):
            if tensors.keys() != self.network.state_dict().keys() and all(key.startswith(wrapper) for key in tensors):
                tensors = {key.removeprefix(wrapper): value for key, value in tensors.items()}
        checkpoints.fill(self.network, tensors, path)
        return path

    def _official(self, weights: str) -> Path:
        addresses = getattr(self.network, "pretrained_checkpoints", {})
        weights = weights or ("sintel" if "sintel" in addresses else next(iter(addresses), ""))
        if weights not in addresses:
            raise InputError(
                f"{weights!r} is neither a file nor one of {self.name}'s official weights ({', '.join(addresses)})"
            )
        # The same place and the same name as ptlflow's own download, so that either finds the other's.
        path = Path(torch.hub.get_dir(), "checkpoints", Path(urlparse(addresses[weights]).path).name)
        digest = torch.hub.HASH_REGEX.search(path.name)
        try:
            return download(addresses[weights], path, digest.group(1) if digest else "")
        except UnavailableError as error:
            raise UnavailableError(
                f"{error}\nGet the weights with:\n  curl -L --create-dirs -o '{path}' {addresses[weights]}\n"
                f"or name a checkpoint of your own, as {self.name}:FILE"
            ) from error
