import numpy as np
import pandas as pd
import pytest

from benchmark.evaluation.metrics import Correlations
from benchmark.reporting import plots
from benchmark.suites import open_suite

SUITE = open_suite("second-order-synthetic")


def test_random_and_zero_vectors_show_no_agreement_in_any_plot():
    for plot in plots.scatters(np.random.default_rng(0).normal(0, 6, (280, 2)), SUITE.probes):
        (dots,) = (series for series in plot.series if series.kind == "dots")
        assert abs(Correlations(np.ones(len(dots.x)), x=dots.x[:, None], y=dots.y[:, None])("x", "y")) < 0.15
    *lengths, direction = plots.scatters(np.zeros((280, 2)), SUITE.probes)
    assert not any(series.y.any() for plot in lengths for series in plot.series if series.kind != "guide")
    assert not len(direction.series[1].x) and "280 of 280 vectors are zero" in direction.caption


@pytest.mark.slow
def test_the_report_opens_with_the_ranking_and_fits_any_screen(page, cli, tmp_path):
    files = [f"a_long_path_to_some_checkpoint_of_a_model_number_{number}_weights.csv" for number in range(15)]
    for number, file in enumerate(files):
        noise = np.random.default_rng(number).normal(0, 30 - 2 * number, (280, 2))
        pd.DataFrame(SUITE.rows(SUITE.probes.truth + noise)).to_csv(tmp_path / file)
    line = f"benchmark.score --suite {SUITE.name} --report r.html --figures f --format svg --predictions "
    assert cli(line + " --predictions ".join(files)).status == 0
    assert len(list(tmp_path.glob("f/*/*.svg"))) == 17
    page.goto((tmp_path / "r.html").as_uri())
    assert f"{files[-1]} leads" in page.inner_text("h2") and "higher is better" in page.inner_text("h2 + p")
    verdicts = page.locator(".answer li > small").all_inner_texts()
    assert "really better" in verdicts[0] and any("no real difference" in verdict for verdict in verdicts)
    assert page.evaluate("[...document.querySelectorAll('.wide')].every((one) => one.scrollWidth <= one.clientWidth)")
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.evaluate("document.documentElement.scrollWidth") == 375


@pytest.mark.download
def test_a_suite_with_no_intervals_promises_none(cli, tmp_path):
    ran = cli("benchmark.score --suite kitti-sample --model dis --model farneback --report r.html")
    assert "95%" not in ran.out and "95%" not in (tmp_path / "r.html").read_text()
