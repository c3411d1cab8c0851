"""The browser experiment, taken by a scripted observer."""

import numpy as np
import pandas as pd
import pytest

from benchmark.human_experiment.build import export
from benchmark.results import read_results
from benchmark.suites import open_suite

SUITE = "second-order-novel"
TRUTH = open_suite(SUITE).probes.truth
DISPLAY = """
// A display whose rate the test sets, and which misses a refresh when told to. Its clock runs as fast as the page can.
const channel = new MessageChannel(), waiting = [];
let clock = 0;
Object.assign(window, { hertz: 60, miss: 0, frozen: false });
channel.port1.onmessage = () => {
  if (frozen) return setTimeout(() => channel.port2.postMessage(0), 20);
  clock += (1000 / hertz) * (miss > 0 && --miss % 10 == 0 ? 2 : 1);
  waiting.shift()(clock);
};
window.refresh = (callback) => { waiting.push(callback); setTimeout(() => channel.port2.postMessage(0), 1); };
"""
slow = pytest.mark.slow


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    export(open_suite(SUITE), folder := tmp_path_factory.mktemp("experiment"), scenes=2, flips=2, practice=1)
    return (folder / "index.html").as_uri()


def visit(page, address):
    """The page's own wait for a refresh is replaced, since the test's waits need the real one."""

    def patched(route):
        with open(route.request.url.removeprefix("file://")) as script:  # noqa: PTH123
            route.fulfill(body=DISPLAY + script.read().replace("requestAnimationFrame", "refresh"))

    page.route("**/calibration.js", patched)
    page.goto(address)


def enter(page, code="s1", resume=False):
    assert page.input_value("[name=observer]") == ""
    page.fill("[name=observer]", code)
    page.keyboard.press("Enter")
    if resume:
        page.click("#mine")


def calibrate(page, gamma=2.2):
    page.fill("[name=distance]", "55")
    page.keyboard.press("Enter")
    for lit in (0.5, 0.25, 0.75):
        page.wait_for_selector(f"canvas[data-lit='{lit}']")
        page.fill("[name=grey]", str(round(255 * lit ** (1 / gamma))))
        page.click("button")


def answer(page):
    stage = page.wait_for_selector("#stage[data-ready]")
    clip, flip = stage.get_attribute("data-clip"), np.array(stage.get_attribute("data-flip").split(","), int)
    velocity = np.array((1.0, 1.0)) if clip.startswith("practice") else TRUTH[int(clip)] * flip
    offset = velocity / np.sqrt(np.linalg.norm(velocity) * page.evaluate("DESIGN.fastest"))
    page.mouse.click(*((600, 450) + offset * 0.45 * 900))
    stage.wait_for_element_state("hidden")


@pytest.fixture
def begun(page, address):
    """An observer who has done the practice, and sees the first trial."""
    visit(page, address)
    enter(page)
    calibrate(page)
    assert "The next one is practice" in page.wait_for_selector("form:has(#start)").inner_text()
    page.click("#start")
    answer(page)
    page.click("#onward")
    page.click("#begin")
    return page


def save(page, path):
    page.click("#pause")
    with page.expect_download() as saved:
        page.click("#save")
    saved.value.save_as(path)
    return pd.read_csv(path)


@slow
def test_an_observer_who_sets_the_true_velocity_scores_one(begun, cli, tmp_path):
    page = begun
    answer(page)
    assert save(page, tmp_path / "early.csv").trial.tolist() == [1, 2]
    page.reload()
    enter(page, resume=True)
    page.click("#start")
    page.wait_for_selector("#stage")
    page.evaluate("miss = 200")
    page.wait_for_function("miss == 0")
    for _ in range(14):
        answer(page)
    # Mid-grey is shown through the inverse of the measured gamma.
    assert page.evaluate("setting.painter.levels[128]") == pytest.approx(255 * 0.502 ** (1 / 2.2), abs=1)
    with page.expect_download() as saved:
        answer(page)
    saved.value.save_as(tmp_path / "s1.csv")
    table = pd.read_csv(tmp_path / "s1.csv")
    assert table.trial.tolist() == list(range(1, 18)) and table.flip_x.sum() == 8
    assert table.gamma.to_numpy() == pytest.approx(2.2, abs=0.03) and (table.frame_hz == 30).all()
    assert table.trial[table.dropped_frames > 0].tolist() == [3]
    assert cli("benchmark.score --humans early.csv").refused("observer s1", "15 trials before the end")
    assert cli("benchmark.score --humans early.csv s1.csv --out r.json").status == 0
    (result,) = read_results(tmp_path / "r.json")
    assert (result.summary["r_gt"], result.summary["gain"]) == pytest.approx((1, 1), abs=0.005)


@slow
def test_the_displays_own_refreshes_drive_a_trial(page, address):
    page.goto(address)
    enter(page)
    while page.wait_for_selector("#again, [name=card]").get_attribute("id") == "again":
        page.click("#again")  # A busy machine can upset the measurement of the refresh rate.
    calibrate(page)
    page.click("#start")
    assert page.wait_for_selector("#stage canvas").bounding_box()["width"] == pytest.approx(444, abs=2)


@slow
def test_a_small_window_stops_the_trial_and_a_resume(begun):
    page = begun
    clip = page.wait_for_selector("#stage").get_attribute("data-clip")
    page.set_viewport_size({"width": 1200, "height": 400})
    page.wait_for_selector("#retry, [name=card]")
    page.set_viewport_size({"width": 1200, "height": 900})
    page.reload()
    page.evaluate("Object.defineProperty(window, 'innerHeight', { value: 400, configurable: true })")
    enter(page, resume=True)
    page.wait_for_selector("#retry, [name=card]")
    assert page.evaluate("record.rows.length") == 1 and not page.locator("#start").count()
    assert page.evaluate("String(record.head.order[1].probe)") == clip


@slow
def test_another_refresh_rate_stops_the_trial_which_is_then_repeated(begun):
    page = begun
    clip = page.wait_for_selector("#stage[data-ready]").get_attribute("data-clip")
    page.evaluate("hertz = 75")
    assert "75.0 Hz" in page.wait_for_selector("form:has(#again)").inner_text()
    page.evaluate("hertz = 120")
    page.click("#again")
    assert "refresh rate has changed" in page.wait_for_selector("form:has(#start)").inner_text()
    page.click("#start")
    assert page.wait_for_selector("#stage").get_attribute("data-clip") == clip
    assert page.evaluate("record.rows.length") == 1


@slow
def test_a_stale_tab_stops_and_erases_nothing(begun, address, tmp_path):
    visit(second := begun.context.new_page(), address)
    enter(second, "S1", resume=True)
    second.click("#start")
    answer(second)
    begun.wait_for_selector("#elsewhere")
    begun.mouse.click(700, 500)
    second.reload()
    enter(second, resume=True)
    assert "2 of 17 trials are done" in second.wait_for_selector("form:has(#start)").inner_text()


@slow
def test_the_next_person_gets_neither_the_code_nor_the_record(begun):
    page = begun
    page.reload()
    enter(page)
    page.click("#other")
    enter(page, "s2")
    calibrate(page)
    assert "0 of 17 trials are done" in page.wait_for_selector("form:has(#start)").inner_text()
    assert not page.locator("#save").count()


@slow
def test_with_full_storage_answers_are_downloaded_and_the_page_says_so(begun, tmp_path):
    page = begun
    page.evaluate("for (let n = 2 ** 22, i = 0; n >= 1; ) try { localStorage[i++] = 'x'.repeat(n) } catch { n >>= 1 }")
    with page.expect_download() as saved:
        answer(page)
    assert len(pd.read_csv(saved.value.path())) == 2 and "cannot keep your answers" in page.inner_text("h1")
    page.click("#onward")
    answer(page)
    assert len(save(page, tmp_path / "s1.csv")) == 3


@slow
def test_an_early_click_and_a_slip_of_the_mouse_change_nothing(begun, tmp_path):
    page = begun
    answer(page)
    page.evaluate("frozen = true")
    page.wait_for_selector("#stage:not([data-ready])")
    page.mouse.click(900, 450)
    page.mouse.move(600, 450)
    for _ in range(3):
        page.keyboard.press("Shift+ArrowUp")
    page.mouse.move(601, 450)
    page.evaluate("frozen = false")
    stage = page.wait_for_selector("#stage[data-ready]")
    page.keyboard.press("Space")
    stage.wait_for_element_state("hidden")
    last = save(page, tmp_path / "s1.csv").iloc[-1]
    assert (last.trial, last.u, abs(last.v)) == pytest.approx((3, 0, 0.09 * page.evaluate("DESIGN.fastest")))


@slow
def test_an_implausible_calibration_is_made_again(page, address):
    visit(page, address)
    enter(page)
    page.fill("[name=distance]", "20")
    page.keyboard.press("Enter")
    page.wait_for_selector("text=too small")
    calibrate(page, gamma=0.83)
    assert "fit no ordinary screen" in page.wait_for_selector("form:has([data-lit='0.5'])").inner_text()


@slow
def test_exporting_again_keeps_the_observers_records(address, cli, tmp_path):
    assert cli(f"benchmark.experiment --suite {SUITE} --scenes 2 --flips 2 --practice 1 --out e").status == 0
    with open(address.removeprefix("file://").replace("index.html", "design.js")) as first:  # noqa: PTH123
        assert (tmp_path / "e/design.js").read_text() == first.read()


def test_a_labs_observers_have_their_own_ceiling(cli, tmp_path):
    suite, rng = open_suite(SUITE), np.random.default_rng(0)
    answers = suite.probes.truth + rng.normal(0, 3, (2, 160, 2))
    fixed = {"suite": SUITE, "suite_version": 1, "scenes": 40, "trial": range(160), "practice": 0, "dropped_frames": 0}
    for who, vectors in zip("ab", answers, strict=True):
        pd.DataFrame(suite.rows(vectors)).assign(observer=who, **fixed).to_csv(tmp_path / f"{who}.csv", sep=";")
    assert cli("benchmark.score --humans a.csv b.csv --out r.json").status == 0
    ceiling = read_results(tmp_path / "r.json")[0].references["human ceiling"]
    assert ceiling.groups["pooled"]["r_human"] == pytest.approx(np.corrcoef(answers.reshape(2, -1))[0, 1])
    (tmp_path / "c.csv").write_text((tmp_path / "b.csv").read_text().replace(";b;", ";a;"))
    assert cli("benchmark.score --humans a.csv c.csv").refused("two records under the code a")
    (tmp_path / "b.csv").write_text("".join((tmp_path / "b.csv").read_text().splitlines(keepends=True)[:-1]))
    assert cli("benchmark.score --humans a.csv b.csv").refused("observer b", "no row for", "scene 40")


def test_an_observers_file_of_format_1_scores_unless_it_is_unfinished(cli, tmp_path):
    suite = open_suite(SUITE)
    answers = pd.DataFrame(suite.rows(suite.probes.truth)[:8])
    practice = pd.DataFrame({"practice": [1, 1], "u": 1, "v": 1, "flip_x": 0, "flip_y": 0})
    table = pd.concat([practice, *(answers.assign(practice=0, flip_x=flip, flip_y=flip) for flip in (0, 1))])
    table = table.assign(observer="s1", suite=SUITE, suite_version=1, scenes=2, trial=range(1, 19), dropped_frames=0)
    table[table.trial != 3].to_csv(tmp_path / "whole.csv", index=False)
    table[:-1].to_csv(tmp_path / "cut.csv", index=False)
    assert cli("benchmark.score --humans whole.csv --out r.json").status == 0
    assert read_results(tmp_path / "r.json")[0].summary["epe_gt"] < 1e-9
    assert cli("benchmark.score --humans cut.csv").refused("1 trials before the end")
