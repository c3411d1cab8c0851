"""Builds an untrained network from its name."""

from dataclasses import asdict
from typing import Any

from torch import nn

from model.network import ptlflow_model
from model.network.architecture import ARCHITECTURES, Architecture
from model.network.gated.network import FINE_WIDTH, FineNetwork, GatedNetwork
from model.network.v1mt import V1MT
from multiorder import user_code
from multiorder.errors import InputError

NARROW = "@narrow"
FINE, GATED = "fine", "gated"


def describe(name: str) -> dict[str, Any]:
    """What a checkpoint records, so that ``build`` can make its network again."""
    if name == FINE:
        return {"fine_width": FINE_WIDTH}
    if name.removesuffix(NARROW) == GATED:
        return describe(name.replace(GATED, "dual")) | describe(FINE)
    if architecture := ARCHITECTURES.get(name.removesuffix(NARROW)):
        return {"architecture": asdict(architecture.narrowed() if name.endswith(NARROW) else architecture)}
    if user_code.locate(name):
        return {"factory": name}
    peer, _, depth = name.partition("@")
    if peer not in ptlflow_model.names() or not (depth or "1").isdecimal():
        raise InputError(
            f"unknown network {name!r}; choose from {', '.join([*ARCHITECTURES, FINE, GATED])}, "
            "a ptlflow network such as raft or gmflow, or my_file.py:function"
        )
    option = "num_transformer_layers" if peer == "gmflow" else "iters"
    return {"peer": peer, "options": {option: int(depth)} if depth else {}}


def build(description: dict[str, Any]) -> nn.Module:
    """A network from float clips ``(B, T, 3, H, W)`` to a flow, or to a list of ever better ones."""
    if "architecture" in description:
        architecture = Architecture(**description["architecture"])
        return (
            GatedNetwork(architecture, description["fine_width"]) if "fine_width" in description else V1MT(architecture)
        )
    if "fine_width" in description:
        return FineNetwork(description["fine_width"])
    if "peer" in description:
        return ptlflow_model.PtlflowModel(description["peer"], **description["options"])
    located = user_code.locate(description["factory"])
    assert located
    with user_code.imports_from(located[0].parent):
        network = user_code.load(*located, "users_network")()
    if not isinstance(network, nn.Module):
        raise InputError(f"{description['factory']} must return a torch.nn.Module")
    return network
