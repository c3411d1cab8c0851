"""``python -m generators``"""

import os
from pathlib import Path
from typing import Annotated, Any

from typer import Context, Exit, Option

from generators.backends import container
from multiorder import command, options
from multiorder.errors import InputError, choose


def main(
    context: Context,
    materials: Annotated[
        str | None, Option(help="Render Kubric scenes: diffuse, non-diffuse, paired, noise-matched or all.")
    ] = None,
    material: Annotated[
        list[str],
        Option(
            help="Render one kind alone: glass, frosted, metal, glossy, anisotropic or diffuse. Repeat it for several.",
            show_default=False,
        ),
    ] = [],
    stimuli: Annotated[
        str | None,
        Option(
            help="Paint clips: second-order, second-order-hard, second-order-novel, shapes, gratings, layers, "
            "reverse-phi, missing-fundamental, gabor-array, diamond, barber-pole, gabor, plaid, random-dots, "
            "contrast-modulated, or your own my_file.py:function."
        ),
    ] = None,
    out: Annotated[
        Path | None, Option(help="The dataset's folder; by default datasets/<kind>. The same command resumes it.")
    ] = None,
    scenes: Annotated[int, Option(help="How many scenes the dataset has.")] = 10,
    seed: int = 0,
    size: Annotated[str | None, Option(help="Pixels: 512, or 640x360.")] = None,
    frames: Annotated[int | None, Option(help="Frames in each scene.")] = None,
    speed: Annotated[
        str | None, Option(help="Initial speeds in pixels a frame: 4, or 0.5-9. Stimuli take 4deg/s or 8Hz too.")
    ] = None,
    split: Annotated[str, Option(help="train, validation or test. Splits share no asset.")] = "train",
    preset: Annotated[
        str | None,
        Option(
            help="paper (the default): piles of objects. training: a few large, tumbling ones. single: one of those."
        ),
    ] = None,
    quality: Annotated[
        str | None,
        Option(help="sketch, draft, standard or paper. The default is standard; sketch for the training preset."),
    ] = None,
    set_: Annotated[
        list[str],
        Option(
            "--set", help="A stimulus parameter, such as depth=0.5, size=2deg or wavelength=1cpd.", show_default=False
        ),
    ] = [],
    pixels_per_degree: options.PixelsPerDegree = None,
    frame_rate: options.FrameRate = None,
    meshes: Annotated[Path | None, Option(help="A folder of OBJ or GLB files.")] = None,
    hdris: Annotated[Path | None, Option(help="A folder of EXR or HDR panoramas.")] = None,
    photos: Annotated[Path | None, Option(help="A folder of photographs.")] = None,
    manifest: Annotated[
        list[str], Option(help="A Kubric asset manifest, by path or URL. Repeat it for several.", show_default=False)
    ] = [],
    paper_assets: Annotated[
        bool, Option("--paper-assets", help="The paper's scanned objects and HDRIs, downloaded as needed and cached.")
    ] = False,
    shard: Annotated[str, Option(help="I/N, counting from 0. Shards may share a folder.")] = "0/1",
    scheduler: Annotated[str | None, Option(help="The address of a dask.distributed scheduler.")] = None,
    gpu: Annotated[bool, Option("--gpu", help="Have Cycles render on the GPU.")] = False,
    in_container: Annotated[bool, Option("--container", help="Run this job in the Docker image.")] = False,
    image: Annotated[str, Option(help="The image for --container.")] = "generate",
) -> None:
    """Generate a dataset of clips with exact optical flow."""
    if sum(map(bool, (materials, material, stimuli))) != 1:
        raise InputError("give exactly one of --materials, --material and --stimuli")
    foreign = ("preset", "quality", "meshes", "hdris", "manifest", "paper_assets", "gpu") if stimuli else ("set_",)
    if misplaced := [name for name in foreign if context.params[name]]:
        raise InputError(
            f"--{misplaced[0].strip('_').replace('_', '-')} does not apply to {'stimuli' if stimuli else 'materials'}"
        )
    from generators.generate import generate
    from generators.scenes import asset_manifest
    from generators.scenes.assets import find_assets
    from generators.scenes.settings import MATERIAL_SETS, SceneSettings
    from generators.stimuli.painter import StimulusSettings

    shared: dict[str, Any] = {"seed": seed, "split": split, "frames": frames}
    shared["size"] = None if size is None else options.size(size)
    display = options.display(pixels_per_degree, frame_rate)
    settings: SceneSettings | StimulusSettings
    if stimuli:
        texts = options.assignments(set_) | ({"speed": speed} if speed else {})
        settings = StimulusSettings.from_text(stimuli, texts, display, **shared)
    else:
        variants = choose(MATERIAL_SETS, materials, "materials") if materials else tuple(sorted(set(material)))
        shared["speed"] = speed and tuple(display.convert("speed", end) for end in options.speed(speed))
        settings = SceneSettings(variants=variants, preset=preset or "paper", quality=quality or "", **shared)
    part, manifests = options.shard(shard), [*manifest, *asset_manifest.PAPER * paper_assets]

    inside = container.INSIDE in os.environ
    kind = (stimuli or materials or "-".join(material)).rpartition(":")[2]
    out = out or (Path(container.DATA) if inside else Path("datasets", kind))
    if in_container:
        if ".py:" in (stimuli or ""):
            raise InputError("your own stimuli need your own libraries, which the image lacks; leave out --container")
        if scheduler:
            raise InputError("--container runs on this machine alone; for a cluster, start Dask workers in the image")
        passed = {
            name.rstrip("_").replace("_", "-"): value
            for name, value in context.params.items()
            if name not in ("in_container", "image")
        }
        raise Exit(
            container.run_in_container(image, passed | {"out": out, "manifest": manifests, "paper-assets": False})
        )
    if inside:
        container.adopt_volume(out)

    assets = find_assets(split, meshes=meshes, hdris=hdris, photos=photos, manifest=manifests)
    outcome = generate(settings, out, scenes, assets=assets, shard=part, scheduler=scheduler, gpu=gpu)
    print(f"{out}: {outcome.made} scenes made, {outcome.kept} already there, {len(outcome.failed)} failed")
    if outcome.failed:
        command.notice(f"The causes are in {out / 'failed'}. The same command tries those scenes again.")
        raise Exit(1)


if __name__ == "__main__":
    command.run(main)
