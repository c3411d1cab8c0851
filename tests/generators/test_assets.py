import pytest

from generators.scenes.assets import find_assets
from generators.settings import SPLITS
from multiorder.errors import InputError


def splits(folder, kind="meshes"):
    found = {split: getattr(find_assets(split, **{kind: folder}), kind) for split in SPLITS}
    return {path: split for split, paths in found.items() for path in paths}


def test_splits_share_no_file_even_if_it_is_copied(tmp_path):
    for number in range(60):
        (tmp_path / f"{number}.obj").write_text(str(number % 30))
    kept = [(tmp_path / path).read_text() for path in splits(tmp_path)]
    assert len(set(kept)) == len(kept) == 30


@pytest.mark.parametrize(("kind", "suffix"), [("meshes", "obj"), ("photos", "jpg"), ("hdris", "exr")])
def test_an_assets_split_depends_on_itself_alone(kind, suffix, tmp_path):
    before = {}
    for count in (19, 20, 30, 100):
        for number in range(count):
            (tmp_path / f"{number}.{suffix}").write_text(str(number))
        now = splits(tmp_path, kind)
        assert before.items() <= now.items() and len(now) == count
        before = now
    assert 65 < list(now.values()).count("train") < 95


def test_subfolders_decide_splits(tmp_path):
    for split in SPLITS:
        (tmp_path / split.title()).mkdir()
        (tmp_path / split.title() / "a.obj").write_text(split)
    assert {(tmp_path / path).read_text(): split for path, split in splits(tmp_path).items()} == {s: s for s in SPLITS}


@pytest.mark.parametrize("content", range(12))
def test_a_lone_mesh_trains_and_is_never_held_out(content, tmp_path):
    (tmp_path / "a.obj").write_text(str(content))
    assert len(find_assets("train", meshes=tmp_path).meshes) == 1
    for split in ("validation", "test"):
        with pytest.raises(InputError, match="subfolders"):
            find_assets(split, meshes=tmp_path)
