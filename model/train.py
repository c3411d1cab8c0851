"""``python -m model.train``"""

from pathlib import Path
from typing import Annotated

from typer import Option

from model.training.recipe import Recipe
from multiorder import command


def main(
    out: Annotated[Path, Option(help="The run's folder. The same command resumes it.")] = Path("runs/train"),
    network: Annotated[
        str | None,
        Option(
            help="dual, first-order, dual-linear, dual-frozen, plain-3d-cnn (dual@narrow is half as wide); "
            "fine, the fine stage; gated, which is dual with a fine stage and a gate; "
            "a ptlflow network (raft@12 runs 12 iterations, and gmflow@1 has one block); or my_file.py:function. "
            "By default that of --start, or dual."
        ),
    ] = Recipe.network,
    data: Annotated[
        list[str],
        Option(
            help="SOURCE or SOURCE=WEIGHT: a painted family such as glassware, clutter, shapes or gratings; "
            "a dataset's folder (ours or MPI-Sintel's), a variant's folder, or a video. Repeat it for several."
        ),
    ] = list(Recipe.data),
    teacher: Annotated[str | None, Option(help="The model that labels the videos among --data.")] = None,
    start: Annotated[
        list[str],
        Option(help="Begin from these weights: a file, or a name such as ours or sintel. Repeat it to join parts."),
    ] = [],
    freeze: Annotated[list[str], Option(help="v1mt, fine or gate: a part that stays as --start gives it.")] = [],
    steps: int = Recipe.steps,
    batch: Annotated[int, Option(help="Clips in a step, on each device.")] = Recipe.batch,
    crop: Annotated[int, Option(help="Pixels a side.")] = Recipe.crop,
    learning_rate: float = Recipe.learning_rate,
    curriculum: Annotated[
        bool, Option(help="Plain shapes and gratings first, then ever larger crops.")
    ] = Recipe.curriculum,
    cue_conflict: Annotated[
        float, Option(help="The share of matte clips in which the higher-order channel is a decoy.")
    ] = Recipe.cue_conflict,
    seed: int = Recipe.seed,
    device: Annotated[str, Option(help="auto, cpu, cuda or mps.")] = "auto",
    devices: Annotated[int, Option(min=1, help="Train on this many at once.")] = 1,
    workers: Annotated[int, Option(min=0, max=256, help="Processes that make batches. A GPU needs several.")] = 0,
) -> None:
    """Train a flow network, and keep the weights that validate best."""
    recipe = Recipe(
        network=network,
        data=tuple(data),
        teacher=teacher,
        start=tuple(start) or None,
        freeze=tuple(freeze),
        steps=steps,
        batch=batch,
        crop=crop,
        learning_rate=learning_rate,
        curriculum=curriculum,
        cue_conflict=cue_conflict,
        seed=seed,
    )
    from model.training.run import train

    print(train(recipe, out, device, devices, workers))


if __name__ == "__main__":
    command.run(main)
