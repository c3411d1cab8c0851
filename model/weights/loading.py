"""From a model's name to the model."""

from pathlib import Path

from model.inference.devices import default_device
from model.inference.flow_model import FlowModel
from model.inference.observer import Mechanisms, Observer
from model.inference.v1mt_model import GatedModel, V1MTModel
from model.network import factory, ptlflow_model
from model.network.gated.network import FineNetwork, GatedNetwork
from model.network.v1mt import V1MT
from model.weights import checkpoints, names
from multiorder.download import sha256
from multiorder.errors import InputError, MissingExtraError, choose

OTHER_MODELS = "observer, a .safetensors file from model.train, or a ptlflow network such as raft or gmflow"


def load_model(name: str, device: str | None) -> FlowModel:
    """See ``model.load``."""
    if name == names.OBSERVER:
        return Observer(load_model("ours", device), Mechanisms.shipped())
    head, _, option = (name, "", "") if Path(name).is_file() else name.partition(":")
    path = names.shipped().get(head, Path(head))
    model = _ours(path, option) if path.suffix == names.SUFFIX else _peer(head, option)
    try:
        model.network.to(device or default_device())
    except (RuntimeError, AssertionError) as error:
        raise InputError(f"cannot use the device {device!r}: {error}") from error
    return model


def _ours(path: Path, stage: str) -> FlowModel:
    tensors, description = checkpoints.read(path)
    if "factory" in description:
        # Building it would run whatever code the file names.
        raise InputError(f"{path} holds your own network; load it in a function, and pass my_file.py:predict")
    if not {"architecture", "fine_width", "peer"} & description.keys():
        raise InputError(f"{path} is a run's state; its weights are in weights.safetensors")
    network = factory.build(description)
    checkpoints.fill(network, tensors, path)
    identity = sha256(path), description
    stages = [*names.STAGES] * isinstance(network, V1MT) + [factory.FINE] * isinstance(network, GatedNetwork)
    if stage:
        choose(dict.fromkeys(stages), stage, "stage")
    if isinstance(network, GatedNetwork) and stage == factory.FINE:
        alone = FineNetwork(description["fine_width"])
        alone.fine = network.fine
        return FlowModel(alone, *identity)
    if isinstance(network, GatedNetwork) and not stage:
        return GatedModel(network, *identity)
    if isinstance(network, V1MT):
        return V1MTModel(network, *identity, names.STAGES.get(stage, -1))
    # Training shows a ptlflow network its clips at half size.
    return FlowModel(network, *identity, shrinks="peer" in description)


def _peer(name: str, weights: str) -> FlowModel:
    try:
        description = factory.describe(name)
        peer, options = description["peer"], description["options"]
    except (InputError, KeyError) as error:
        missing = f" ({error})" if isinstance(error, MissingExtraError) else ""
        raise names.UnknownModelError(
            f"unknown model {name!r}; choose from {', '.join(names.shipped())}, {OTHER_MODELS}{missing}"
        ) from error
    network = ptlflow_model.PtlflowModel(peer, **options)
    return FlowModel(network, sha256(network.load_weights(weights)), description)
