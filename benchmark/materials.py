"""``python -m benchmark.materials``"""

from pathlib import Path
from typing import Annotated

from typer import Option

from multiorder import command, options


def main(
    out: Annotated[Path, Option(help="The experiment's folder. The same command resumes it.")] = Path("runs/materials"),
    data: Annotated[Path, Option(help="Where the scenes are rendered.")] = Path("runs/kubric/materials"),
    scenes: Annotated[int, Option(min=1, help="Kubric scenes of each material.")] = 24,
    quality: Annotated[str, Option(help="Of those scenes: sketch, draft, standard or paper.")] = "standard",
    steps: Annotated[int, Option(help="Training steps of each arm.")] = 400,
    peer_steps: Annotated[int, Option(help="Steps on matte clips that RAFT and GMFlow take first.")] = 1200,
    seeds: Annotated[int, Option(min=1, max=100, help="Of each arm that a claim rests on.")] = 3,
    arm: Annotated[
        list[str], Option(help="Run this arm alone, such as dual-diffuse. Repeat it for several.", show_default=False)
    ] = [],
    suite: Annotated[list[str], Option(help="Repeat it for several.")] = ["second-order", "second-order-hard"],
    device: Annotated[str, Option(help="Where to train: auto, cpu, cuda or mps.")] = "auto",
    format_: options.FigureFormat = options.Format.png,
) -> None:
    """Train each network on diffuse and on non-diffuse scenes, and score it on second-order motion."""
    from benchmark.lab.material_arms import Budget
    from benchmark.lab.material_experiment import run

    budget = Budget(scenes, steps, peer_steps, tuple(suite), quality)
    print(*run(out, data, budget, arm, seeds, device, format_), sep="\n\n")
    command.notice(f"The figures and materials.json are in {out}")


if __name__ == "__main__":
    command.run(main)
