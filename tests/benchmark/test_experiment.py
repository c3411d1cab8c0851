"""The browser experiment, taken by a scripted observer."""

import numpy as np
import pandas as pd
import pytest

from benchmark.results import read_results
from benchmark.suites import open_suite

SUITE = "second-order-novel"


def begin(page, calibrate):
    page.fill("[name=observer]", "s1")
    page.keyboard.press("Enter")
    while page.wait_for_selector("#again, [name=card], #start").get_attribute("id") == "again":
        page.click("#again")  # A busy machine can upset the measurement of the refresh rate.
    if calibrate:
        page.fill("[name=distance]", "30")
        page.keyboard.press("Enter")
        for lit in (0.5, 0.25, 0.75):
            page.wait_for_selector(f"canvas[data-lit='{lit}']")
            page.fill("[name=grey]", str(round(255 * lit ** (1 / 2.2))))
            page.click("button")
    page.click("#start")


def answer(page, truth):
    stage = page.wait_for_selector("#stage[data-ready]")
    clip, flip = stage.get_attribute("data-clip"), np.array(stage.get_attribute("data-flip").split(","), int)
    velocity = np.array((1.0, 1.0)) if clip.startswith("practice") else truth[int(clip)] * flip
    offset = velocity / np.sqrt(np.linalg.norm(velocity) * page.evaluate("DESIGN.fastest"))
    page.mouse.click(*((600, 450) + offset * 0.45 * 900))
    stage.wait_for_element_state("hidden")


@pytest.mark.slow
def test_an_observer_who_sets_the_true_velocity_scores_one(page, cli, tmp_path):
    assert cli(f"benchmark.experiment --suite {SUITE} --scenes 2 --flips 2 --practice 1 --out e").status == 0
    truth = open_suite(SUITE).probes.truth
    page.goto((tmp_path / "e/index.html").as_uri())
    begin(page, calibrate=True)
    answer(page, truth)
    page.click("#onward")
    for trial in range(15):
        answer(page, truth)
        if trial == 3:
            page.reload()
            begin(page, calibrate=False)
    # Mid-grey is shown through the inverse of the measured gamma.
    assert page.evaluate("painter.levels[128]") == pytest.approx(255 * 0.502 ** (1 / 2.2), abs=1)
    with page.expect_download() as saved:
        answer(page, truth)
    saved.value.save_as(tmp_path / "s1.csv")
    table = pd.read_csv(tmp_path / "s1.csv")
    assert table.trial.tolist() == list(range(1, 18)) and table.flip_x.sum() == 8
    assert table.gamma.to_numpy() == pytest.approx(2.2, abs=0.03) and (table.dropped_frames >= 0).all()
    assert table.frame_hz.to_numpy() == pytest.approx(30, abs=0.6)
    assert cli("benchmark.score --humans s1.csv --out r.json").status == 0
    (result,) = read_results(tmp_path / "r.json")
    assert (result.summary["r_gt"], result.summary["gain"]) == pytest.approx((1, 1), abs=0.005)


def test_a_labs_observers_have_their_own_ceiling(cli, tmp_path):
    suite, rng = open_suite(SUITE), np.random.default_rng(0)
    answers = suite.probes.truth + rng.normal(0, 3, (2, 160, 2))
    fixed = {"suite": SUITE, "suite_version": 1, "scenes": 40, "trial": range(160), "practice": 0, "dropped_frames": 0}
    for who, vectors in zip("ab", answers, strict=True):
        pd.DataFrame(suite.rows(vectors)).assign(observer=who, **fixed).to_csv(tmp_path / f"{who}.csv", sep=";")
    assert cli("benchmark.score --humans a.csv b.csv --out r.json").status == 0
    ceiling = read_results(tmp_path / "r.json")[0].references["human ceiling"]
    assert ceiling.groups["pooled"]["r_human"] == pytest.approx(np.corrcoef(answers.reshape(2, -1))[0, 1])
    (tmp_path / "b.csv").write_text("".join((tmp_path / "b.csv").read_text().splitlines(keepends=True)[:-1]))
    assert cli("benchmark.score --humans a.csv b.csv").refused("observer b", "no row for", "scene 40")
