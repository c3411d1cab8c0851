"""``python -m benchmark.materials``"""

from pathlib import Path
from typing import Annotated

from typer import Option

from multiorder import command, options


def main(
    out: Annotated[Path, Option(help="The experiment's folder. The same command resumes it.")] = Path("runs/materials"),
    data: Annotated[Path, Option(help="Where the scenes are rendered.")] = Path("runs/kubric"),
    scenes: Annotated[int, Option(min=1, help="Kubric scenes of each material.")] = 80,
    steps: Annotated[int, Option(help="Training steps of each V1-MT arm.")] = 400,
    peer_steps: Annotated[int, Option(help="Training steps of RAFT and GMFlow.")] = 150,
    seeds: Annotated[int, Option(min=1, max=100, help="Of each main arm. Controls get one.")] = 3,
    arm: Annotated[
        list[str], Option(help="Run this arm alone, such as dual-diffuse. Repeat it for several.", show_default=False)
    ] = [],
    suite: str = "second-order",
    device: Annotated[str, Option(help="Where to train: auto, cpu, cuda or mps.")] = "auto",
    format_: options.FigureFormat = options.Format.png,
) -> None:
    """Train each network on diffuse and on non-diffuse scenes, and score it on second-order motion."""
    from benchmark.lab.material_experiment import Budget, run

    print(run(out, data, Budget(scenes, steps, peer_steps, suite), arm, seeds, device, format_))
    command.notice(f"The figures and materials.json are in {out}")


if __name__ == "__main__":
    command.run(main)
