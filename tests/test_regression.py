import json
import shutil

import numpy as np
import pytest
import torch

import ralign
from ralign.chem.measurements import read_yields
from ralign.chem.plate import guess_columns
from ralign.chem.tables import Table
from ralign.chem.well import Well
from ralign.nn.adapter import Adapter, Conditions
from ralign.nn.batch import collate
from ralign.nn.features import featurise
from ralign.nn.intervals import Reach
from ralign.nn.kernel import factors_of
from ralign.nn.wells import Wells
from ralign.paths import ROOT
from ralign.predict.models import estimator
from ralign.train.process import fit_process
from tests.helpers import ACYLATION, SUZUKI, amination, load_rows, plate_rows, save_rows, understood


def test_the_adapter_is_multi_head_attention():
    torch.manual_seed(0)
    adapter, reference = Adapter(ralign.NetworkConfig(width=16, heads=4)), torch.nn.MultiheadAttention(16, 4)
    torch.nn.init.normal_(adapter.output.weight)
    reference.in_proj_weight.data = torch.cat([adapter.query.weight, adapter.key_value.weight]).data
    reference.in_proj_bias.data = torch.cat([adapter.query.bias, adapter.key_value.bias]).data
    reference.out_proj.weight.data = adapter.output.weight.data
    batch = collate(featurise([understood(text).alignment for text in (SUZUKI, ACYLATION)]), torch.device("cpu"))
    atoms, tokens = torch.randn(len(batch.atoms), 16), torch.randn(2, 3, 16)
    ours = adapter(atoms, batch, Conditions(tokens, torch.tensor([[False] * 3, [False, False, True]])))
    second = batch.slots[1][batch.present[1]]
    expected = atoms[second] + reference(adapter.norm(atoms[second]), tokens[1, :2], tokens[1, :2])[0]
    assert torch.allclose(ours[second], expected, atol=1e-4)


def test_a_model_learns_the_plate_and_reports_on_held_out_rows_and_substrates(toy_yield_model):
    card = estimator(toy_yield_model).card
    assert (list(card.layout.roles), list(card.layout.numbers)) == (["ligand", "base"], ["temperature"])
    for name in ("held-out rows", "held-out substrates"):
        methods = card.evaluations[name].methods
        assert methods["blend"].rmse < methods["mean"].rmse / 2
        assert methods["RAlign alone"].rmse < methods["mean"].rmse


def test_a_model_of_noise_says_that_it_is_no_better_than_the_mean(tmp_path, toy_recipe, run):
    header, *rows = plate_rows()
    noise = np.random.default_rng(1).uniform(0, 100, len(rows))
    table = save_rows(tmp_path / "noise.csv", [header, *(row[:-1] + [y] for row, y in zip(rows, noise, strict=True))])
    card = ralign.train_regression(table, tmp_path / "model", recipe=toy_recipe)
    assert card.evaluations["held-out rows"].is_useless


def test_intervals_widen_for_what_the_model_has_not_seen(toy_yield_model):
    def width(r, ligand):
        estimate = ralign.predict_yield(amination(r), [ligand, "Cs2CO3"], model=toy_yield_model).estimate
        return estimate.high - estimate.low

    assert width("C", "SPhos") < min(width("C", "RuPhos"), width("CCC", "SPhos"))


def test_a_well_is_predicted_the_same_alone_and_among_others(toy_yield_model):
    model, alignment = estimator(toy_yield_model), understood(amination("C")).alignment
    wells = [Well(alignment, {"ligand": ligand}) for ligand in model.card.layout.roles["ligand"]]
    wells.append(Well(understood(SUZUKI).alignment, {"base": "CCN(CC)CC O"}, {"temperature": 90.0}))
    alone = [model.predict(Wells.of([well])).value[0] for well in wells]
    assert model.predict(Wells.of(wells)).value == pytest.approx(alone, abs=0.01)


def test_predict_returns_every_row_with_an_interval_or_a_reason(run, toy_yield_model, tmp_path):
    rows = [
        [amination("C"), "xphos", "NaOtBu"],
        [amination("C"), "MIX 7", "Et3N"],
        [SUZUKI, "XPhos", "Et3N"],
        ["C1", "", ""],
    ]
    table = save_rows(tmp_path / "new.csv", [["rxn", "LIGAND", "base"], *rows])
    assert run("predict", toy_yield_model, table, "-o", tmp_path / "out.csv")[:2] == (0, "")
    good, poor, other, bad = load_rows(tmp_path / "out.csv")
    assert int(poor["high"]) < 30 < 70 < int(good["low"]) <= int(good["prediction"]) <= int(good["high"])
    assert [row["in_domain"] for row in (good, poor, other)] == ["yes", "yes", "no"]
    assert "another kind of reaction" in other["message"]
    assert (bad["status"], bad["prediction"]) == ("error", "")


@pytest.mark.parametrize("start", ["masking", "scratch"])
def test_train_and_evaluate_keep_test_rows_out(run, tmp_path, start):
    header, *rows = plate_rows()
    marked = (
        row[:-1] + ([-7, "test"] if i % 5 == 0 else [i % 3, "val" if i % 5 == 1 else "train"])
        for i, row in enumerate(rows)
    )
    table = save_rows(tmp_path / "t.csv", [[*header[:-1], "ddg_kcal", "fold"], *marked])
    small = ["--width", 8, "--passes", 1, "--networks", 1, "--start", start, "--split", "fold"]
    assert run("train", "selectivity", table, "-o", tmp_path / "m", *small)[0] == 0
    card = estimator(tmp_path / "m").card
    assert (card.target.low, card.data["trained on"], "atom masking" in card.training) == (0, 57, start == "masking")
    scores = json.loads(run("evaluate", tmp_path / "m", table, "--split", "fold", "--json")[1])
    assert (scores["rows"], scores["coverage"]) == (20, 0)


def test_left_out_predictions_equal_a_refit(toy_yield_model):
    model = estimator(toy_yield_model)
    wells, targets = model.measured[model.card.factors], torch.linspace(-1, 1, len(model.measured))
    process, is_out = fit_process(wells, targets), torch.tensor((wells["base"] == wells["base"][0]).to_numpy())
    with torch.no_grad():
        covariance = process.kernel(factors_of(wells, wells))
        known = covariance[~is_out][:, ~is_out] + process.kernel.noise * torch.eye(int((~is_out).sum()))
    refit = covariance[is_out][:, ~is_out] @ torch.linalg.solve(known, targets[~is_out])
    assert torch.allclose(process.left_out(model.card.factors.index("base"))[is_out], refit, atol=0.01)


def test_an_interval_covers_nine_in_ten_at_each_level_of_noise():
    random = np.random.default_rng(0)
    predicted = random.uniform(0, 100, 6000)
    measured = predicted + random.normal(size=6000) * (1 + predicted / 10)
    below, above = Reach.of(predicted[:3000], measured[:3000])(predicted)
    is_inside = ((predicted - below <= measured) & (measured <= predicted + above))[3000:]
    for half in (predicted[3000:] < 50, predicted[3000:] >= 50):
        assert is_inside[half].mean() == pytest.approx(0.9, abs=0.025)


def test_yields_as_people_type_them():
    typed = {"85%": 85, "91,5": 91.5, "<5": 2.5, "> 90 %": 95, "n.d.": 0, "NR": 0, "Trace": 1, "80-84": 82, "~40": 40}
    typed |= {"80/84": 82, "80, 84": 82, "55 ± 3": 55, "quant.": 100, "104": 100, "-1": 0, "0.5": 0.5}
    assert read_yields(list(typed)) == list(typed.values())
    assert read_yields(["0.85", "0,5", "<0.1", "1"]) == [85, 50, 5, 100]
    assert read_yields(["0", "1", "0"]) == [0, 1, 0]
    assert read_yields(["0.5", "<5"]) == [0.5, 2.5]
    assert all(isinstance(each, ralign.TableError) for each in read_yields(["", "see notes", "850", "rt"]))


def test_rows_that_are_left_out_are_reported(tmp_path, toy_recipe):
    header, *rows = list(plate_rows())[:33]
    rows[2][-1], rows[4][0] = "lost", "C1CC>>C"
    recipe = toy_recipe.model_copy(update={"passes": 1})
    table = save_rows(tmp_path / "t.csv", [[*header, "Operator"], *rows])
    card = ralign.train_regression(table, tmp_path / "m", recipe=recipe, structures={"Mix 7": "CP(C)CC"})
    assert (card.data["trained on"], card.data["columns not used"]) == (30, "Operator")
    assert 'Row 3: The result "lost" is not a number. Row 5: Reactant 1' in card.data["rows left out"]
    assert ralign.predict_yield(amination("C"), ["Mix 7"], model=tmp_path / "m").well.agents["ligand"] == "CCP(C)C"


def test_columns_are_told_apart_by_title_and_content():
    header = ["Reaction", "Pd source", "Base", "Base (equiv)", "T (°C)", "Solvent lot", "Time stamp", "Notes"]
    columns = guess_columns(Table(header, [[SUZUKI, "Pd(OAc)2", "K2CO3", "2,5", "rt", "A1", "12", "ok"]]))
    assert (list(columns.roles), list(columns.numbers)) == (["pd source", "base"], ["base (equiv)", "t (°c)"])


def test_a_stored_folder_of_format_1_still_predicts_the_same():
    answer = ralign.predict_yield(amination("C"), ["SPhos", "Cs2CO3"], model=ROOT / "tests/data/yield_format_1")
    assert answer.in_domain
    assert answer.estimate.value == pytest.approx(48.32, abs=0.05)


def test_a_damaged_folder_is_refused(toy_yield_model, tmp_path):
    shutil.copytree(toy_yield_model, tmp_path / "m")
    (tmp_path / "m" / "wells.parquet").write_bytes(b"x")
    with pytest.raises(ralign.ModelError, match="damaged"):
        ralign.predict_yield(SUZUKI, model=tmp_path / "m")
