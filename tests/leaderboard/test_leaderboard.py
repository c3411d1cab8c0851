import csv
import json
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

from benchmark.results import Document, Provenance, Result, read_results
from benchmark.suites import open_suite
from model.weights import names
from multiorder.download import sha256

SUITE, HARD = open_suite("second-order-synthetic"), open_suite("second-order-hard")
AWKWARD = ['<img src=x onerror="alert(1)">', "../../up 'there'", "=1+1"]


@pytest.fixture
def submit(cli, tmp_path):
    def run(name, noise=2.0, *options, saw="no", edit=lambda result: None, suite=SUITE):
        vectors = suite.probes.truth + np.random.default_rng(len(name)).normal(0, noise, (280, 2))
        scores, provenance = suite.evaluate(vectors).scores(), Provenance(suite_version=suite.version)
        result = Result(
            model=name, suite=suite.name, predictions=suite.rows(vectors), provenance=provenance, **dict(scores)
        )
        edit(result)
        Document(results=[result]).write(tmp_path / "result.json")
        return cli(f"leaderboard submit result.json --saw-second-order {saw} --training-data", name, *options)

    return run


def test_a_second_entry_of_a_name_replaces_nothing(submit, tmp_path, contents):
    assert submit("Mine").status == 0
    before = contents(tmp_path / "leaderboard")
    assert submit(" mine ", 1).refused("already")
    assert contents(tmp_path / "leaderboard") == before and len(before) == 1


@pytest.mark.parametrize(
    ("edit", "cause"),
    [
        (lambda result: result.summary.update(r_gt=0.999), "its vectors give"),
        (lambda result: result.predictions.pop(), "no row for"),
        (lambda result: setattr(result.provenance, "suite_version", "0"), "version 0"),
        (lambda result: setattr(result, "suite", "my-folder"), "unknown leaderboard suite"),
        (lambda result: setattr(result, "model", "published:mine"), "only the authors'"),
    ],
)
def test_a_false_result_is_refused(edit, cause, submit, tmp_path):
    assert submit("mine", edit=edit).refused(cause)
    assert not (tmp_path / "leaderboard").exists()


def test_a_code_link_is_a_web_address(submit):
    assert submit("mine", 2, "--code", "javascript:alert(1)").refused("code")


def test_check_finds_edits_copies_and_oversized_files(submit, cli, tmp_path):
    path = tmp_path / submit("mine").out.strip()
    assert "1 entries are sound" in cli("leaderboard check").out
    entry = json.loads(path.read_text())
    path.with_name("copy.json").write_text(json.dumps(entry))
    path.with_name("big.json").write_text(" " * 2**21)
    entry["predictions"][0]["u"] += 9
    path.with_name("edited.json").write_text(json.dumps(entry | {"name": "edited"}))
    assert cli("leaderboard check").refused("are both entries", "big.json is larger", "edited.json claims")


def test_a_rerun_marks_only_the_entry_that_it_reproduces(submit, cli, tmp_path, monkeypatch):
    from leaderboard import reruns

    honest, other = (tmp_path / submit(name).out.strip() for name in ("honest", "not"))
    submit("honest")
    monkeypatch.setattr(reruns, "score", lambda *_: read_results(tmp_path / "result.json"))
    assert cli("leaderboard rerun --model dis", other).refused("does not reproduce")
    assert cli("leaderboard rerun --model dis", honest).status == 0
    cli("leaderboard build --no-manual --out site")
    with (tmp_path / "site/leaderboard.csv").open() as file:
        statuses = {row["name"]: row["status"] for row in csv.DictReader(file)}
    assert statuses == {"honest": "run by a maintainer", "not": "self-reported"}
    pages = {path.name[:3]: path.read_text() for path in tmp_path.glob("site/models/*.html")}
    assert "true flow" in pages["hon"] and "true flow" not in pages["not"]
    honest.write_text(honest.read_text().replace('"training_data": "honest"', '"training_data": "None"'))
    assert cli("leaderboard check").refused("has changed since it was confirmed")


@pytest.mark.parametrize("name", ["human ceiling", "Ground_Truth", "оurs", "Dual-Non-Diffuse", "MINE", "mіne"])
def test_a_name_cannot_pass_for_another(name, submit):
    submit("mine", suite=HARD)
    assert submit(name).refused("give another --name")


def test_one_suite_of_a_result_is_picked(submit):
    assert submit("mine", 2, "--suite", "kitti-sample").refused("unknown suite in the file")
    assert submit("mine", 2, "--suite", SUITE.name).status == 0


def test_a_constant_modulation_does_not_void_the_mean():
    vectors = SUITE.probes.truth.copy()
    vectors[SUITE.probes.groups["blur"]] = 0
    assert SUITE.evaluate(vectors).scores().summary["r_gt"] == pytest.approx(6 / 7)


@pytest.mark.download
def test_entries_and_marks_of_format_1_still_check(cli, tmp_path):
    assert (
        cli("leaderboard build --no-manual --out site --entries", Path(__file__).parents[1] / "format1/entries").status
        == 0
    )
    with (tmp_path / "site/leaderboard.csv").open() as file:
        statuses = [row["status"] for row in csv.DictReader(file)]
    assert statuses.count("run by a maintainer") == 2 and "reference" in statuses


@pytest.mark.slow
@pytest.mark.download
def test_populate_makes_only_what_is_missing(cli, tmp_path):
    shutil.copytree(Path(__file__).parents[2] / "leaderboard/entries", tmp_path / "entries")
    (missing,) = tmp_path.glob("entries/dis-*.kitti-sample.json")
    before = json.loads(missing.read_text())
    missing.unlink()
    assert cli("leaderboard populate --entries entries").out.split() == [f"entries/{missing.name}"]
    assert json.loads(missing.read_text())["summary"] == pytest.approx(before["summary"], abs=0.01)
    assert cli("leaderboard check --entries entries").status == 0


@pytest.mark.slow
@pytest.mark.download
def test_the_sites_commands_run_and_its_links_lead_somewhere(cli, page, tmp_path):
    (tmp_path / "leaderboard/entries").mkdir(parents=True)
    assert cli("leaderboard build --out site --repository https://example.org/multiorder").status == 0
    (tmp_path / "site/CNAME").write_text("kept")
    page.goto((tmp_path / "site/index.html").as_uri())
    for line in page.inner_text("pre").splitlines():
        assert cli(*shlex.split(line)[2:]).status == 0
    links = page.locator("nav[aria-label=Site] a").evaluate_all("(all) => all.map((a) => a.href.split('#')[0])")
    assert all(Path(link.removeprefix("file://")).exists() for link in links if link.startswith("file:"))
    assert len([link for link in links if link.startswith("https:")]) == 2 and len(links) == 8
    page.goto((tmp_path / "site/reference/model.html").as_uri())
    assert "Load a flow model" in page.inner_text("main")
    assert cli("leaderboard build --no-manual --out site").status == 0
    assert "My model" in (tmp_path / "site/index.html").read_text() and (tmp_path / "site/CNAME").exists()


@pytest.mark.slow
def test_the_site_in_a_browser(submit, cli, page, tmp_path):
    for name, noise in zip(AWKWARD, (1, 4, 4.02), strict=True):
        submit(name, noise)
    submit("coached", 0.1, saw="yes")
    assert cli("leaderboard build --no-manual --out site").status == 0
    assert len(list(tmp_path.glob("site/models/*.html"))) == len(list(tmp_path.glob("leaderboard/entries/*.json"))) == 4
    with (tmp_path / "site/leaderboard.csv").open() as file:
        assert {row["name"] for row in csv.DictReader(file)} == {*AWKWARD[:2], "'=1+1", "coached"}

    page.goto((tmp_path / "site/index.html").as_uri())
    names = page.locator("[data-entry] th")
    ranked = names.all_inner_texts()
    assert (ranked[0], ranked[3]) == (AWKWARD[0], "coached")
    assert page.locator(".level").all_inner_texts() == ["≈3", "≈2"]
    page.wait_for_function("[...document.querySelectorAll('video')].filter((v) => v.currentTime > 0).length == 7")
    for _ in range(2):
        page.get_by_role("button", name="r_gt").press("Enter")
    assert names.all_inner_texts() == [*ranked[2::-1], "coached"]
    page.set_viewport_size({"width": 360, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.get_by_role("link", name=AWKWARD[0]).first.click()
    assert page.inner_text("h1") == AWKWARD[0] and page.locator("svg .dots").count() == 3
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    page.go_back()
    assert names.all_inner_texts() == [*ranked[2::-1], "coached"]
    page.locator(".wide").first.evaluate("(table) => table.scrollLeft = 999")
    assert names.first.bounding_box()["x"] >= 0


def test_equal_scores_share_a_rank(submit, cli, tmp_path):
    for name, noise in (("one", 1), ("two", 1), ("three", 5)):
        submit(name, noise)
    cli("leaderboard build --no-manual --out site")
    with (tmp_path / "site/leaderboard.csv").open() as file:
        assert [row["rank"] for row in csv.DictReader(file)] == ["1", "1", "3"]


@pytest.mark.download
def test_the_projects_own_entries_are_sound(cli):
    entries = Path(__file__).parents[2] / "leaderboard/entries"
    assert f"{len(list(entries.glob('*.json')))} entries are sound" in cli("leaderboard check --entries", entries).out
    assert all(not json.loads(path.read_text())["predictions"] for path in entries.glob("published-*.json"))


def test_the_entries_of_shipped_models_name_the_shipped_weights():
    entries = [json.loads(path.read_text()) for path in Path(__file__).parents[2].glob("leaderboard/entries/*.json")]
    shipped = {name: sha256(path) for name, path in names.shipped().items()}
    recorded = {(entry["name"], entry["provenance"]["weights_hash"]) for entry in entries if entry["name"] in shipped}
    assert recorded == set(shipped.items())
