"""The paper's steps on a small plant whose readings follow known formulas."""

import json
import sys

import numpy as np
import pandas as pd
import pytest
import safetensors.torch
from safetensors import safe_open

from diagnostics.paper.preparation import splits
from plants.loading import parse_plant
from sensors.errors import InputError
from twin import Twin
from twin.cli import main

ROWS = 3000
SISTERS = "ABC"


def each(template):
    return "\n".join(template.strip("\n").replace("#", sister) for sister in SISTERS)


PLANT = "\n".join(
    [
        "name: Three trains\nambient_pressure: 100 kPa\nnodes:\n  boiler: {type: source}\n  out: {type: sink}",
        "  generator: {type: generator, driven_by: [lpA, lpB, lpC]}",
        each("  lp#: {type: turbine}\n  cond#: {type: condenser}\n  river#: {type: source}\n  back#: {type: sink}"),
        "lines:",
        each("""
  in#: {from: boiler, to: lp#}
  exhaust#: {from: lp#, to: cond#}
  hotwell#: {from: cond#, to: out}
  cw#: {from: river#, to: cond#.tubes}
  warm#: {from: cond#.tubes, to: back#}
"""),
        "sensors:\n  MW: {at: generator, measures: power, unit: MW}",
        each("""
  #_IN_P: {at: in#, measures: pressure, unit: kPa(g)}
  #_IN_T: {at: in#, measures: temperature, unit: degC}
  #_OUT_T: {at: exhaust#, measures: temperature, unit: degC}
  #_P: {at: cond#, measures: pressure, unit: kPa}
  #_CW_T: {at: cw#, measures: temperature, unit: degC, boundary: true}
"""),
        "sisters:\n  trains:",
        each("    LP#: [lp#, cond#, river#, back#]"),
    ]
)


def export(seed=0):
    """Backpressure is 0.01 of the inlet's gauge pressure and 0.1 of the cooling water's temperature."""
    rng, minutes = np.random.default_rng(seed), np.arange(ROWS)
    load, water = 850 + 230 * np.sin(minutes / 23), 20 + 3 * np.sin(minutes / 71)
    columns = {"MW": load}
    for sister in SISTERS:
        backpressure = 0.01 * (0.5 * load) + 0.1 * water
        true = {"IN_P": 0.5 * load, "IN_T": 250, "OUT_T": 20 + 3 * backpressure, "P": backpressure, "CW_T": water}
        noise = {"IN_P": 0.5, "IN_T": 0.3, "OUT_T": 0.05, "P": 0.01, "CW_T": 0.03}
        columns |= {f"{sister}_{name}": rng.normal(true[name], noise[name], ROWS) for name in true}
    return pd.DataFrame(columns, pd.date_range("2024-01-01", periods=ROWS, freq="min", name="time"))


@pytest.fixture(scope="module")
def paper():
    return Twin(parse_plant(PLANT)).paper


@pytest.fixture(scope="module")
def misread(paper):
    """LPC's inlet pressure reads low: 7 % more would put it right."""
    return paper.prepare(export().assign(C_IN_P=lambda rows: rows["C_IN_P"] / 1.07), above="600 MW")


@pytest.fixture(scope="module")
def model(paper, misread):
    return paper.train(misread, "LPB", settings={"epochs": 80, "units": 6})


@pytest.fixture(scope="module")
def lstm(paper, misread):
    return paper.train(misread, "LPB", "lstm", settings={"epochs": 25, "section": 16, "learning_rate": 0.02})


def test_the_default_threshold_is_the_papers_share_of_full_load(paper):
    prepared = paper.prepare(export())
    assert prepared.above == pytest.approx(675 / 1100 * 1080e6, rel=0.002)
    assert len(prepared.values) == (export()["MW"] * 1e6 > prepared.above).sum()


def test_short_gaps_are_interpolated_and_long_ones_filled_only_as_the_paper_does(paper):
    rows = export()
    rows.iloc[20:23, rows.columns.get_loc("A_IN_T")] = np.nan
    rows.iloc[200:600, rows.columns.get_loc("A_IN_T")] = np.nan
    rows = rows.drop(rows.index[700:702])
    default, as_paper = (paper.prepare(rows, above="0 MW", as_paper=choice) for choice in (False, True))
    for prepared in default, as_paper:
        assert len(prepared.values) == ROWS
        assert np.diff(prepared.values["A_IN_T"].iloc[19:24], 2) == pytest.approx(0, abs=1e-9)
        assert (~prepared.measured["A_IN_T"]).sum() == 405
        assert len(prepared.evidence(["A_IN_T"])) == ROWS - 405
    assert default.counts["A_IN_T"] == {"measured": 2595, "replaced": 0, "interpolated": 5, "noise": 0, "empty": 400}
    assert as_paper.counts["A_IN_T"]["noise"] == 400
    assert as_paper.values["A_IN_T"].iloc[200:600].diff().std() / 2**0.5 == pytest.approx(0.3, rel=0.15)


def test_the_papers_filter_erases_a_real_load_drop_and_the_default_does_not(paper):
    rows = export().assign(MW=1000 + np.random.default_rng(1).normal(size=ROWS))
    rows.loc[rows.index[1000:1200], "MW"] -= 250
    assert paper.prepare(rows).values["MW"].iloc[1100] == pytest.approx(750e6, rel=0.01)
    as_paper = paper.prepare(rows, as_paper=True)
    assert as_paper.values["MW"].iloc[1100] == pytest.approx(1000e6, rel=0.01)
    assert as_paper.counts["MW"]["replaced"] == 200


def test_splits_are_unbroken_and_z_scores_come_from_the_training_rows_alone(paper):
    assert list(splits(10)) == ["training"] * 7 + ["validation"] * 2 + ["test"]
    rows = export()
    rows.loc[rows.index[2100:], "B_IN_T"] += 30
    column = paper.train(paper.prepare(rows, above="0 MW"), "LPB", settings={"epochs": 1}).card.columns[1]
    assert (column.mean, column.deviation) == pytest.approx((523.15, 0.3), abs=0.02)


def test_the_drawing_chooses_inputs_and_outputs(paper):
    part = paper.part("LPB")
    assert (part.inputs, part.outputs) == (("B_IN_P", "B_IN_T", "B_CW_T"), ("B_P", "B_OUT_T"))
    assert paper.part("condB") == part
    for word in "cooling water", "cwB", "riverB", "B_CW_T":
        assert paper.part("LPB", leave_out=word).inputs == ("B_IN_P", "B_IN_T")
    assert paper.part("LPB", data=export().drop(columns="B_IN_T")).inputs == ("B_IN_P", "B_CW_T")


def test_a_node_without_sisters_reads_its_nearest_sensors():
    alone = Twin(parse_plant(PLANT.partition("sisters:")[0])).paper
    part = alone.part("condB")
    assert (part.inputs[0], part.outputs) == ("B_CW_T", ("B_P", "B_OUT_T"))
    with pytest.raises(InputError, match="no sisters"):
        alone.compare(alone.train(export(), part, settings={"epochs": 1}), export())


def test_sisters_show_the_planted_offset(paper, model, misread):
    assert model.to_frame().loc[0, "test"] < 0.03
    comparison = paper.compare(model, misread)
    assert comparison.offset("A_P").offset == pytest.approx(0, abs=0.01)
    assert comparison.offset("C_P").offset == pytest.approx(4.25 * 0.07 / 1.07, abs=0.03)
    assert comparison.offset("C_P").rmse > 5 * comparison.offset("A_P").rmse


def test_a_sister_without_readings_is_named_and_the_others_compared(paper, model):
    comparison = paper.compare(model, export().drop(columns="A_IN_P"))
    assert "A_IN_P" in comparison.not_compared["LPA"]
    assert set(comparison.to_frame()["part"]) == {"LPB", "LPC"}


def test_filled_values_are_no_evidence(paper, model):
    rows = export()
    rows.loc[rows.index[100:1500], "A_P"] = np.nan
    comparison = paper.compare(model, paper.prepare(rows, settings={"fill_long_gaps": True}))
    assert comparison.offset("A_P").rmse < 0.03


def test_the_search_finds_the_shift_that_was_planted(paper, model, misread):
    search = paper.sensitivity(model, misread, "LPC")
    assert (search.shifts[0].input, search.shifts[0].percent) == ("C_IN_P", 7)
    assert abs(search.shifts[0].offset) < 0.05 * search.offset


def test_both_networks_and_both_measures_rank_the_true_drivers(paper, model, lstm, misread):
    ranking = paper.rank([model, lstm], misread)
    assert list(ranking.scores.index) == ["B_IN_P", "B_CW_T", "B_IN_T"]
    for network in "tdnn", "lstm":  # the swings are 1.15 kPa, 0.3 kPa and none
        assert list(ranking.scores[f"{network}_shapley"]) == pytest.approx([1, 0.26, 0], abs=0.06)
    assert [agreement.spearman for agreement in ranking.agreements] == pytest.approx([1] * 4)


def test_the_grid_prefers_the_delay_that_the_data_has(paper):
    rows = export()
    rows["B_P"] += (rows["B_IN_T"].shift(1) - 250).fillna(0)
    part = paper.part("LPB", outputs="B_P", leave_out="B_OUT_T")
    grid = paper.grid(rows, part, {"delay": [0, 1], "layers": [1, 2]}, settings={"epochs": 25, "units": 6})
    assert list(grid.to_frame()["delay"]) == [1, 1, 0, 0]


@pytest.mark.parametrize("fitted", ["model", "lstm"])
def test_a_saved_model_predicts_the_same(paper, misread, tmp_path, request, fitted):
    fitted = request.getfixturevalue(fitted)
    paper.save(fitted, tmp_path / "model")
    loaded = Twin(parse_plant(f"# a comment changes nothing\n{PLANT}")).paper.load(tmp_path / "model")
    assert loaded.card == fitted.card
    assert loaded.residuals(misread).equals(fitted.residuals(misread))


def test_a_model_is_refused_for_a_changed_plant_another_version_or_another_step(paper, model, tmp_path):
    paper.save(model, path := tmp_path / "model")
    changed = Twin(parse_plant(PLANT.replace("kPa(g)", "bar(g)"))).paper
    for given in path, model:
        with pytest.raises(InputError, match="the plant file has changed"):
            changed.compare(given, export())
    with pytest.raises(InputError, match="0:05:00 apart"):
        paper.compare(path, export().iloc[::5])
    with safe_open(path, "pt") as file:
        safetensors.torch.save_file(model.network.state_dict(), tmp_path / "new", file.metadata() | {"version": "2"})
    with pytest.raises(InputError, match="format version 2"):
        paper.load(tmp_path / "new")
    path.write_bytes(path.read_bytes()[:-40])
    for bad in path, tmp_path, tmp_path / "absent":
        with pytest.raises(InputError, match="cannot read"):
            paper.load(bad)


DIAGRAMS = "Diagram;MW;a_in_p [bar];A_P\nFull;1050;6,25;7,25\nLow;650;4,25;5,25\n\nHalf way;850;5,25;6,25\n"


def test_the_users_own_diagrams_are_read_like_an_export_and_the_nearest_is_found(paper, tmp_path):
    (path := tmp_path / "diagrams.csv").write_text(DIAGRAMS)
    assert paper.diagrams(path).loc["Low"].to_dict() == pytest.approx({"MW": 650e6, "A_IN_P": 425e3, "A_P": 5250})
    nearest = paper.nearest(export(), path)
    assert nearest.names == ["Low", "Half way", "Full"]
    rows = nearest.by_row()
    clear = rows[(rows["load"] % 200 - 150).abs() > 40]  # the borders are near 750 and 950 MW
    assert (clear["nearest"] == 1 + np.digitize(clear["load"], [750, 950])).all()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (DIAGRAMS.replace("4,25", "n/a"), "A_IN_P in diagram 'Low' is 'n/a'"),
        (DIAGRAMS.replace("A_P", "MW"), "MW has two columns"),
        (DIAGRAMS.replace("[bar]", "[degC]"), "degC"),
        (DIAGRAMS.partition("Low")[0], "2 to 200 diagrams"),
        ("a,b\n1,2\n", "no row of headings"),
    ],
)
def test_bad_diagrams_are_refused(paper, tmp_path, text, message):
    (path := tmp_path / "diagrams.csv").write_text(text)
    with pytest.raises(InputError, match=message):
        paper.diagrams(path)


def spoiled():
    return export(seed=1).assign(C_P=lambda rows: rows["C_P"] + 0.005 * (rows["MW"] - 800).clip(lower=0))


def test_sisters_and_units_part_at_the_planted_load(paper):
    results = [
        paper.parting(spoiled(), "C_P"),
        paper.parting(spoiled(), "C_P", reference=export()),
        paper.slope(spoiled(), "C_P", minus="A_P"),
    ]
    assert [bend.load for result in results for bend in result.bends] == pytest.approx([800] * 4, abs=10)
    assert not any(bend.found for bend in paper.parting(export(), "C_P").bends)


def test_power_lost_above_some_load_does_not_bend_a_sound_reading():
    meter = "sensors:\n  FLOW: {at: inA, measures: mass_flow, unit: kg/s, boundary: true}"
    paper = Twin(parse_plant(PLANT.replace("sensors:", meter))).paper
    rows = spoiled()
    rows = rows.assign(FLOW=rows["MW"] / 2, MW=rows["MW"] - 0.2 * (rows["MW"] - 800).clip(lower=0))
    assert paper.slope(rows.drop(columns="FLOW"), "A_IN_P").bends[0].found  # against the power itself
    assert not paper.slope(rows, "A_IN_P").bends[0].found
    assert paper.slope(rows, "C_P").bends[0].load == pytest.approx(800, abs=20)


def test_units_part_by_their_nearest_diagram(paper):
    loads = np.linspace(550, 1200, 14)
    diagrams = pd.DataFrame({"MW": loads, "C_IN_P": loads / 2, "C_P": loads / 200 + 2})
    bend = paper.parting(spoiled(), reference=export(), diagrams=diagrams).bends[0]
    assert bend.load == pytest.approx(800, abs=40)


@pytest.fixture
def twin_paper(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "plant.yaml").write_text(PLANT)
    (tmp_path / "diagrams.csv").write_text(DIAGRAMS)
    spoiled().to_parquet("data.parquet")

    def run(command, *options):
        monkeypatch.setattr(sys, "argv", ["twin", "paper", command, "plant.yaml", "data.parquet", *options])
        with pytest.raises(SystemExit) as stop:
            main()
        captured = capsys.readouterr()
        return captured.out if stop.value.code == 0 else (stop.value.code, captured.err)

    return run


def test_every_command_prints_a_table_or_json(twin_paper):
    train = "train", "--part", "LPB", "--leave-out", "B_IN_T", "--set", "epochs=20", "--save", "model"
    for command, shown in [
        (("prepare", "--above", "700 MW", "--as-paper", "--set", "window=101", "--out", "rows.csv"), "above 700 MW"),
        (train, "Inputs: B_IN_P, B_CW_T"),
        ((*train, "--try", "units=2, 8"), "The best of 2"),
        (("compare", "--model", "model"), "LPC"),
        (("sensitivity", "--model", "model", "--sister", "LPC"), "Shifting C_IN_P by +"),
        (("rank", "--model", "model", "--model", "model", "--output", "B_OUT_T"), "tdnn1_power and tdnn2_power"),
        (("nearest", "--diagrams", "diagrams.csv", "--out", "nearest.csv"), "Half way"),
        (("parting", "--tag", "C_P"), "C_P less A_P: parting at"),
        (("slope", "--tag", "A_P"), "no change of slope"),
    ]:
        assert shown in twin_paper(*command)
        assert json.loads(twin_paper(*command, "--json"))["rows"]
    assert pd.read_csv("rows.csv")["MW"].min() > 700e6
    assert set(pd.read_csv("nearest.csv")["nearest"]) == {1, 2, 3}


@pytest.mark.parametrize(
    ("command", "message"),
    [
        (("train", "--part", "LPX"), "neither a sister part nor a node"),
        (("train", "--part", "LPB", "--leave-out", "cooling"), "Did you mean 'cooling water'"),
        (("train", "--part", "LPB", "--input", "B_P", "--output", "B_P"), "both an input and an output"),
        (("train", "--part", "LPB", "--try", "units=4,many"), "units=many"),
        (("train", "--part", "LPB", "--above", "1079 MW"), "200 are needed"),
        (("train", "--part", "LPB", "--save", "data.parquet"), "also an input"),
        (("prepare", "--above", "2 GW"), "hardly ever above 2 GW"),
        (("prepare", "--above", "700"), "unit"),
        (("compare", "--model", "plant.yaml"), "as a model"),
        (("parting",), "name a tag"),
        (("parting", "--tag", "MW"), "no counterpart"),
        (("slope", "--tag", "A_P", "--minus", "A_IN_T"), "same kind of quantity"),
        (("slope", "--tag", "a_p"), "Did you mean 'A_P'"),
        (("nearest",), "design"),
    ],
)
def test_bad_input_exits_with_its_cause(twin_paper, command, message):
    code, error = twin_paper(*command)
    assert code == 2
    assert message in error
