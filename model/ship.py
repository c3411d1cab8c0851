"""``python -m model.ship``"""

from pathlib import Path
from typing import Annotated

from typer import Argument

from multiorder import command


def main(
    run: Annotated[Path, Argument(help="A folder of model.train.")],
    name: Annotated[str, Argument(help="The name for model.load.")],
) -> None:
    """For maintainers: replace the package's weights of that name with a run's, in float16."""
    from model.weights import checkpoints, names

    tensors, description = checkpoints.read(run / "weights.safetensors")
    path = names.WEIGHTS / f"{name}{names.SUFFIX}"
    checkpoints.save(path, {key: tensor.half() for key, tensor in tensors.items()}, description)
    print(path)


if __name__ == "__main__":
    command.run(main)
