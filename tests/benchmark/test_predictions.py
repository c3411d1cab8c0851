import numpy as np
import pandas as pd
import pytest

from benchmark.data.predictions import read_predictions
from benchmark.data.spreadsheet import plain
from benchmark.results import read_results
from benchmark.suites import open_suite
from benchmark.suites.frame_folders import export
from multiorder.media.video import Video

SUITE = open_suite("second-order-synthetic")
VECTORS = (SUITE.probes.truth + 0.5).round(4)
TABLE = pd.DataFrame(SUITE.rows(VECTORS))
CLEAN = TABLE.to_csv(index=False)
SCORE = "benchmark.score --suite second-order-synthetic --out r.json --predictions p.csv"
SAVED = {
    "Excel": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "Excel in Germany": "sep=;\n" + TABLE.to_csv(index=False, sep=";", decimal=","),
    "R's write.csv": TABLE.rename(index=lambda row: row + 1).to_csv(quoting=2),
    "R's write.table": TABLE.rename(index=lambda row: row + 1).to_csv(sep=" ", index_label=False, quoting=2),
    "MATLAB": TABLE.assign(scene=TABLE.scene.astype(float)).to_csv(index=False, sep="\t", float_format="%.7e"),
    "NumPy's savetxt": "# " + TABLE.to_csv(index=False, sep=" "),
    "NumPy's savetxt with commas": "# " + CLEAN,
    "typed": "My model\n\n" + CLEAN.title().replace(",", ", ").replace("_", " ").replace("\n", "\n\n"),
    "reordered": TABLE[["v", "modulation", "u", "scene"]][::-1].assign(note="a, b").to_csv(index=False),
}


@pytest.mark.parametrize("how", SAVED)
def test_a_file_reads_the_same_however_it_was_saved(how, tmp_path):
    (tmp_path / "p.csv").write_bytes(SAVED[how].encode())
    assert read_predictions(tmp_path / "p.csv", SUITE.probes) == pytest.approx(VECTORS)


def test_a_workbook_reads_the_same(tmp_path):
    TABLE.to_excel(tmp_path / "p.xlsx", startrow=2, index=False)
    assert read_predictions(tmp_path / "p.xlsx", SUITE.probes) == pytest.approx(VECTORS)


@pytest.mark.parametrize(
    ("table", "causes"),
    [
        (TABLE.drop(8), ("no row for", "scene 2, modulation blur")),
        (pd.concat([TABLE, TABLE[:1]]), ("repeated", "line 282")),
        (TABLE.assign(u=TABLE.u.mask(TABLE.index == 3)), ("not a number", "line 5")),
        (TABLE.assign(scene=TABLE.scene.astype(int) - 1), ("match no probe", "scene 0")),
        (TABLE.drop(columns="v"), ("header with the columns",)),
    ],
)
def test_rows_at_fault_are_named(table, causes, cli, tmp_path):
    table.to_csv(tmp_path / "p.csv", index=False)
    assert cli(SCORE).refused(*causes)
    assert not (tmp_path / "r.json").exists()


def test_a_constant_prediction_is_null_in_the_result(cli, tmp_path):
    TABLE.assign(u=3, v=-1).to_csv(tmp_path / "p.csv", index=False)
    assert cli(SCORE).status == 0
    (result,) = read_results(tmp_path / "r.json")
    assert result.summary["r_gt"] is None and result.summary["epe_gt"] > 5
    assert cli(SCORE).refused("--overwrite")


def test_exported_clips_come_with_a_file_to_fill_in(short, tmp_path):
    suite = short("second-order-novel", 1)
    export(suite, tmp_path)
    table = pd.read_csv(tmp_path / "predictions.csv")
    assert (np.stack(list(Video(tmp_path / table.folder[1]))) == suite.frames(suite.clips[1])).all()
    assert table[["frame", "x", "y"]].drop_duplicates().to_numpy().tolist() == [[7, 256, 256]]
    table.assign(u=1, v=2).to_csv(tmp_path / "predictions.csv", index=False)
    assert read_predictions(tmp_path / "predictions.csv", suite.probes).tolist() == [[1, 2]] * 4


def test_a_workbook_with_two_such_sheets_and_utf_16_are_refused_with_the_cause(cli, tmp_path):
    with pd.ExcelWriter(tmp_path / "p.xlsx") as workbook:
        for sheet in ("old", "final"):
            TABLE.to_excel(workbook, sheet_name=sheet, index=False)
    assert cli(SCORE.replace("p.csv", "p.xlsx")).refused("old; final")
    (tmp_path / "p.csv").write_text(CLEAN, encoding="utf-16")
    assert cli(SCORE).refused("UTF-16")


@pytest.mark.parametrize(
    ("table", "notice"),
    [(TABLE.assign(v=-TABLE.v), "y must point down"), (TABLE.assign(u=TABLE.v, v=TABLE.u), "axes swapped")],
)
def test_predictions_in_other_axes_get_a_notice(table, notice, cli, tmp_path):
    TABLE.to_csv(tmp_path / "p.csv", index=False)
    assert "It seems" not in cli(SCORE).err
    table.to_csv(tmp_path / "p.csv", index=False)
    assert notice in cli(f"{SCORE} --overwrite").err


def test_names_that_differ_in_a_number_stay_apart():
    names = ["dots_0.05", "dots_0.5", "dots_5", "dots_-5", "dots_1_2", "dots_12"]
    assert len(set(map(plain, names))) == len(names) and plain("Dots 005") == plain("dots-5") == plain("dots_5")
