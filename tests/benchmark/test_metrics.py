import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from benchmark.data import store
from benchmark.evaluation import metrics
from benchmark.evaluation.evaluator import CEILING, Evaluator
from benchmark.scoring import ORIGINAL, score
from benchmark.suites import open_suite

SEEDS = st.integers(0, 2**32)


def vectors(seed):
    rng = np.random.default_rng(seed)
    truth = rng.normal(0, 5, (30, 2))
    return truth + rng.normal(1, 3, (30, 2)), truth, 0.6 * truth + rng.normal(0, 1, (30, 2))


@given(SEEDS)
def test_correlations_agree_with_scipy(seed):
    model, truth, human = vectors(seed)
    found = metrics.compute(model, truth, human, np.ones(30))
    assert found["r_human"] == pytest.approx(stats.pearsonr(model.ravel(), human.ravel())[0])
    residuals = [x.ravel() - stats.linregress(truth.ravel(), x.ravel())[0] * truth.ravel() for x in (model, human)]
    assert found["partial_r"] == pytest.approx(stats.pearsonr(*residuals)[0])


@given(SEEDS)
def test_weights_are_repeats(seed):
    counts = np.random.default_rng(seed).integers(0, 4, 30)
    repeated = metrics.compute(*(v.repeat(counts, axis=0) for v in vectors(seed)), np.ones(counts.sum()))
    weighted = metrics.compute(*vectors(seed), counts.astype(float))
    assert np.allclose(list(weighted.values()), list(repeated.values()))


@given(SEEDS, st.floats(0.1, 10))
def test_gain_shows_the_scale_that_r_hides(seed, scale):
    _, truth, human = vectors(seed)
    found = metrics.compute(scale * truth, truth, human, np.ones(30))
    assert (found["gain"], found["r_gt"]) == pytest.approx((scale, 1)) and np.isnan(found["partial_r"])


@given(SEEDS, st.floats(-50, 50), st.floats(-50, 50))
def test_a_constant_prediction_has_no_correlation(seed, u, v):
    _, truth, human = vectors(seed)
    found = metrics.compute(np.tile((u, v), (30, 1)), truth, human, np.ones(30))
    assert all(np.isnan(value) for name, value in found.items() if name.startswith(("r_", "partial_r")))


def test_intervals_are_paired_and_cover_the_estimate():
    probes = open_suite("second-order-synthetic").probes
    noisy = probes.truth + np.random.default_rng(0).normal(0, 3, probes.truth.shape)
    one, other = Evaluator(probes).evaluate(noisy), Evaluator(probes).evaluate(noisy + 0.01)
    low, high = one.scores().intervals["summary"]["r_gt"]
    assert low < one.scores().summary["r_gt"] < high and high - low > 0.01
    assert np.abs((one - other).scores().intervals["summary"]["r_gt"]).max() < 1e-6
    assert not Evaluator(probes.first(9)).evaluate(noisy[:63]).scores().intervals["summary"]


@pytest.mark.download
def test_the_reference_figures_are_reproduced():
    if not (path := store.folder() / "expected.csv").exists():
        pytest.skip("needs the independently computed expected.csv in MULTIORDER_DATA")
    original = open_suite(ORIGINAL)
    rows = {("second_order", r.model.removeprefix("published:")): r for r in score(["published:all"], [original])}
    rows["second_order", "zero_flow"] = original.evaluate(0 * original.probes.truth).scores()
    rows["second_order", "human_mean"] = original.evaluate(original.probes.human).scores()
    rows["second_order", "oracle_gt"] = original.references["ground truth"]
    for key, name in (("second_order", ORIGINAL), ("huperflow", "huperflow"), ("sintel_slow", "sintel-slow")):
        suite = open_suite(name)
        rows[key, "human_leave_one_out"] = suite.references.get(CEILING)
        rows[key, "human_vs_gt"] = suite.evaluate(suite.probes.human).scores()
    kitti = open_suite("kitti-sample")
    on_hand = {
        "human_leave_one_out": kitti.references[CEILING],
        "human_vs_gt": kitti.evaluate(kitti.probes.human).scores(),
    }
    renamed = {"r_uv": "r_gt", "r_spd": "r_spd_gt", "r_dir": "r_dir_gt", "epe": "epe_gt", "gain_on_gt": "gain"}
    table = pd.read_csv(path).query("model != 'paper'")
    table = table[~table.metric.isin(["r_vs_two_observer_mean", "epe_human_times_sqrt2"])]
    assert len(table) > 800
    for benchmark, model, subset, metric, value in table.itertuples(index=False):
        scores = on_hand[model] if subset == "frames_on_hand" else rows[benchmark, model]
        whole = subset in ("all", "mean_of_modulations", "frames_on_hand")
        found = (scores.summary if whole else scores.groups[subset.replace("all_", "")])[renamed.get(metric, metric)]
        assert found == (None if np.isnan(value) else pytest.approx(value, abs=1e-3)), (model, subset, metric)
