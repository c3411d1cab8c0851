"""Reading the motion graph: the links from one place, and normalised cuts."""

import numpy as np
import torch
from scipy.sparse.linalg import eigsh
from torch import Tensor

from model.inference.v1mt_model import V1MTModel
from model.network import STRIDE
from model.network.resampling import from_grid, reduction


@torch.inference_mode()
def affinity_map(model: V1MTModel, nodes: Tensor, point: tuple[int, int], size: tuple[int, int]) -> np.ndarray:
    """How strongly each pixel is linked to the pixel (x, y): ``(H, W)``, from 0 to 1."""
    spacing = STRIDE * reduction(size)
    column, row = (min(round(at / spacing), count - 1) for at, count in zip(point, nodes.shape[:1:-1], strict=True))
    links = model.network.recurrent.graph.affinity(nodes, nodes[..., row : row + 1, column : column + 1])
    return np.asarray(from_grid(links.view(1, 1, *nodes.shape[2:]), spacing, size)[0, 0].clamp(0, 1).cpu())


def fiedler_vector(affinity: np.ndarray) -> np.ndarray:
    """The relaxed normalised cut: the second eigenvector of the graph's Laplacian."""
    scale = affinity.sum(axis=1) ** -0.5
    start = np.random.default_rng(0).random(len(affinity), np.float32)
    _, vectors = eigsh(scale[:, None] * affinity * scale, k=2, which="LA", v0=start, tol=1e-3)
    return np.asarray(vectors[:, 0] * scale)
