"""Users' meshes, as Blender shows them."""

import json
import subprocess
import tarfile

import numpy as np
import pytest
import trimesh
from PIL import Image

from generators.dataset import Dataset
from generators.generate import generate
from generators.scenes import environment
from generators.scenes.assets import find_assets
from generators.scenes.settings import SceneSettings

pytestmark = pytest.mark.slow
JOB = "generators --material diffuse --preset single --size 48 --frames 2 --speed 0 --scenes 1 --out d"
BALL = trimesh.creation.icosphere(2)


def obj(path, faces=BALL.faces, header="", uv=(0.75, 0.5), vertices=BALL.vertices):
    path.parent.mkdir(parents=True, exist_ok=True)
    lines = [header, *(f"v {x} {y} {z}" for x, y, z in vertices), "vt {} {}".format(*uv)]
    path.write_text("\n".join([*lines, *("f " + " ".join(f"{corner + 1}/1" for corner in face) for face in faces), ""]))


def halves(path):
    """Red on the left, and blue on the right."""
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(np.uint8([[(255, 0, 0), (0, 0, 255)]]).repeat(8, 0).repeat(4, 1)).save(path)


def render(folder, material="diffuse"):
    settings = SceneSettings(variants=(material,), preset="single", size=(48, 48), frames=2, speed=(0, 0))
    assert not generate(settings, folder / "out", 1, assets=find_assets(meshes=folder)).failed
    (clip,) = Dataset(folder / "out")
    return clip.frames[0][clip.mask[0] > 0].astype(float)


def is_blue(pixels):
    red, green, blue = np.median(pixels, axis=0)
    return blue > 4 * max(red, green)


def test_a_draco_glb_looks_like_its_plain_twin(tmp_path):
    export = """
import bpy, sys
bpy.data.batch_remove(bpy.data.objects)
bpy.ops.mesh.primitive_monkey_add()
bpy.context.object.data.materials.append(paint := bpy.data.materials.new("blue"))
paint.diffuse_color = 0, 0, 1, 1
for name in ("plain", "draco"):
    bpy.ops.export_scene.gltf(filepath=f"{name}/head.glb", export_draco_mesh_compression_enable=name == "draco")
"""
    subprocess.run([environment.interpreter(), "-c", export], cwd=tmp_path, check=True)
    assert b"KHR_draco_mesh_compression" in (tmp_path / "draco/head.glb").read_bytes()
    plain, draco = (render(tmp_path / name) for name in ("plain", "draco"))
    assert is_blue(draco) and len(draco) == pytest.approx(len(plain), abs=2)
    assert draco.mean(axis=0) == pytest.approx(plain.mean(axis=0), abs=2)


def test_glass_is_the_same_whichever_way_its_faces_were_listed(tmp_path):
    kinds = {"sound": BALL.faces, "inward": BALL.faces[:, ::-1], "twice": np.vstack([BALL.faces[:, ::-1], BALL.faces])}
    for name, faces in kinds.items():
        obj(tmp_path / name / "ball.obj", faces)
    hollow = np.vstack([BALL.faces, BALL.faces + len(BALL.vertices)])
    obj(tmp_path / "hollow/ball.obj", hollow, vertices=np.vstack([BALL.vertices, 0.97 * BALL.vertices]))
    sound, inward, twice, bubble = (render(tmp_path / name, "glass") for name in (*kinds, "hollow"))
    assert max(np.abs(other - sound).mean() for other in (inward, twice)) < 3 and np.abs(bubble - sound).mean() > 10


@pytest.mark.parametrize(
    ("line", "picture", "uv"),
    [
        ("../images/t.png", "images/t.png", (0.75, 0.5)),
        ("tex\\t.png", "models/tex/t.png", (0.75, 0.5)),
        ("-o 0.5 0 0 my t.png", "models/my t.png", (0.25, 0.5)),
        ("t.png", "models/t.png", (3.75, 2.5)),
    ],
)
def test_an_objs_texture_is_found_and_placed(line, picture, uv, tmp_path):
    obj(tmp_path / "models/a.obj", header="mtllib a.mtl\nusemtl a", uv=uv)
    (tmp_path / "models/a.mtl").write_text(f"newmtl a\nmap_Kd {line}\n")
    halves(tmp_path / picture)
    assert is_blue(render(tmp_path))
    before = find_assets(meshes=tmp_path).fingerprint
    Image.new("RGB", (8, 8)).save(tmp_path / picture)
    assert find_assets(meshes=tmp_path).fingerprint != before


@pytest.mark.parametrize("suffix", ["glb", "obj"])
def test_vertex_colours_show(suffix, tmp_path):
    trimesh.Trimesh(BALL.vertices, BALL.faces, vertex_colors=(0, 0, 255, 255)).export(tmp_path / f"a.{suffix}")
    assert is_blue(render(tmp_path))


def test_a_glbs_texture_transform_holds(tmp_path):
    def shift(tree):
        tree["extensionsUsed"] = ["KHR_texture_transform"]
        texture = tree["materials"][0]["pbrMetallicRoughness"]["baseColorTexture"]
        texture["extensions"] = {"KHR_texture_transform": {"offset": [0.5, 0]}}

    halves(tmp_path / "t.png")
    material = trimesh.visual.material.PBRMaterial(baseColorTexture=Image.open(tmp_path / "t.png"))
    visual = trimesh.visual.TextureVisuals(np.full((len(BALL.vertices), 2), 0.25), material)
    ball = trimesh.Trimesh(BALL.vertices, BALL.faces, visual=visual, process=False)
    (tmp_path / "a.glb").write_bytes(trimesh.exchange.gltf.export_glb(ball, tree_postprocessor=shift))
    assert is_blue(render(tmp_path))


@pytest.mark.parametrize(("spoiled", "content"), [("a.mtl", None), ("t.png", None), ("t.png", "no picture")])
def test_a_missing_material_or_texture_is_refused(spoiled, content, cli, tmp_path):
    obj(tmp_path / "m/a.obj", header="mtllib a.mtl\nusemtl a")
    (tmp_path / "m/a.mtl").write_text("newmtl a\nmap_Kd t.png\n")
    halves(tmp_path / "m/t.png")
    (tmp_path / "m" / spoiled).write_text(content) if content else (tmp_path / "m" / spoiled).unlink()
    assert cli(f"{JOB} --meshes m").refused(spoiled) and not (tmp_path / "d").exists()


def test_the_papers_assets_are_downloaded_once_and_recorded_by_id(serve, cli, tmp_path, monkeypatch):
    import cv2

    obj(tmp_path / "visual_geometry.obj")
    cv2.imwrite(str(tmp_path / "sky.hdr"), np.ones((8, 16, 3), np.float32))
    for name, kind, key, file in (
        ("GSO", "FileBasedObject", "render_filename", "visual_geometry.obj"),
        ("HDRI_haven", "Texture", "filename", "sky.hdr"),
    ):
        (folder := tmp_path / "kubric-public/assets" / name).mkdir(parents=True)
        with tarfile.open(folder / f"a_{kind}.tar.gz", "w:gz") as archive:
            archive.add(tmp_path / file, file)
        assets = {f"a_{kind}": {"asset_type": kind, "kwargs": {key: "{asset_dir}/" + file}}}
        (folder / f"{name}.json").write_text(
            json.dumps({"data_dir": f"gs://kubric-public/assets/{name}", "assets": assets})
        )
    server = serve(tmp_path)
    monkeypatch.setenv("MULTIORDER_MIRROR", server.url)
    for scenes in (1, 2):
        assert cli(f"{JOB} --preset training --scenes {scenes} --paper-assets").status == 0
    record = Dataset(tmp_path / "d").record("scene_00001")
    assert (record["objects"][0]["mesh"], record["hdri"]) == ("a_FileBasedObject", "a_Texture")
    assert len([path for path in server.paths if path.endswith(".tar.gz")]) == 2
