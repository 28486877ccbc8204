import shutil
import subprocess
import sys
import time
import zipfile
from itertools import product

import pytest

import ralign
from ralign.paths import ROOT
from ralign.store import COLLECTIONS, MODELS
from tests.helpers import EXAMPLES, SUZUKI, amination, load_rows, save_rows

ANALOGUE = SUZUKI.replace("(OC)", "(OCC)").replace(">>CO", ">>CCO")


def test_models_are_exported_imported_listed_used_and_deleted(run, toy_yield_model, tmp_path):
    shutil.copytree(toy_yield_model, MODELS.path / "Plate 4")
    assert run("models", "export", "Plate 4", "-o", tmp_path / "copy.zip")[0] == 0
    assert run("models", "import", tmp_path / "copy.zip")[0] == 0
    assert run("models", "import", tmp_path / "copy.zip", "--name", "plate 4")[0] == 2
    assert run("models", "delete", "Plate 4")[0] == 0
    assert run("models", "list")[1].startswith("copy\tyield")
    stored, original = (ralign.predict_yield(amination("C"), model=each) for each in ("copy", toy_yield_model))
    assert stored.estimate == original.estimate


def test_an_archive_cannot_write_elsewhere_or_leave_half_a_model(run, toy_yield_model, tmp_path):
    with zipfile.ZipFile(tmp_path / "bad.zip", "w") as archive:
        archive.write(toy_yield_model / "card.json", "card.json")
        archive.writestr("../../../weights.safetensors", "x")
    assert run("models", "import", tmp_path / "bad.zip")[0] == 2
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["bad.zip"]


def test_a_kill_during_training_damages_nothing_stored(toy_yield_model, toy_plate):
    shutil.copytree(toy_yield_model, MODELS.path / "old")
    command = [sys.executable, "-m", "ralign", "train", "yield", toy_plate, "--name", "new"]
    with subprocess.Popen(command, cwd=ROOT) as process:
        while process.poll() is None and not list(MODELS.path.rglob("*.pt")):
            time.sleep(0.05)
        process.kill()
    assert MODELS.names() == ["old"]
    assert ralign.predict_yield(amination("C"), model="old").in_domain


def test_own_precedents_show_first_and_move_the_ranking(run, tmp_path):
    usual = ralign.suggest_conditions(SUZUKI).suggestions[0].names
    rare = "Pd(OAc)2; SPhos; KF; 2-MeTHF"
    rows = [["reaction", "reagents", "yield"], [ANALOGUE, usual, "n.r."], [ANALOGUE, rare, "88%"], ["C1", rare, "5"]]
    assert "Row 3" in run("precedents", "add", save_rows(tmp_path / "bench 4.csv", rows))[2]
    answer = ralign.suggest_conditions(SUZUKI)
    assert [(each.collection, each.yield_percent) for each in answer.precedents[:2]] == [
        ("bench 4", 88),
        ("bench 4", 0),
    ]
    assert answer.precedents[2].collection is None
    assert answer.suggestions[0].names == rare
    assert "Your lab got 88%" in answer.suggestions[0].evidence
    assert usual not in [each.names for each in answer.suggestions]
    assert "KF" not in ralign.suggest_conditions(SUZUKI, ban="KF").suggestions[0].names
    assert ralign.suggest_conditions(SUZUKI, lab=False).suggestions[0].names == usual
    assert not ralign.suggest_conditions(EXAMPLES["Boc removal"]).precedents[0].collection


def test_a_stored_collection_of_format_1_still_opens():
    shutil.copytree(ROOT / "tests/data/collection_format_1", COLLECTIONS.path / "old")
    first = ralign.suggest_conditions(amination("C")).precedents[0]
    assert (first.collection, first.similarity, first.names) == ("old", 1, "XPhos; NaOt-Bu")


@pytest.mark.parametrize("wells", [24, 96])
def test_a_first_plate_is_spread_and_heeds_constraints(run, tmp_path, wells):
    assert run("plate", SUZUKI, "-o", tmp_path / "p.csv", "--wells", wells, "--ban", "dioxane")[0] == 0
    rows = load_rows(tmp_path / "p.csv")
    assert len({(row["catalyst"], row["base"], row["solvent"]) for row in rows}) == len(rows) == wells
    assert min(len({row[role] for row in rows}) for role in ("catalyst", "base", "solvent")) >= 4
    assert all("Pd" in row["catalyst"] and "dioxane" not in row["solvent"] and not row["yield"] for row in rows)


def test_a_first_plate_makes_no_dangerous_pairing():
    rows = ralign.first_plate("Oc1ccccc1.BrCCC>>CCCOc1ccccc1", 96).table.rows
    assert {"NaH", "K2CO3"} <= {row[3] for row in rows}
    assert not [row for row in rows if "NaH" in row[3].split("; ") and "DMF" in row[4]]


def test_the_next_wells_are_new_and_better_than_the_first(run, tmp_path):
    ligands = {"XPhos": 1, "SPhos": 0.9, "PPh3": 0.2, "dppf": 0.3, "Mix 7": 0.1}
    bases = {"K3PO4": 1, "Cs2CO3": 0.8, "Et3N": 0.2, "NaOAc": 0.1}
    grid = list(product(ligands, bases, [40, 60, 80, 100]))

    def truth(ligand, base, temperature):
        return ligands[ligand] * bases[base] * float(temperature)

    done = [[ligand.upper(), base, t, round(truth(ligand, base, t))] for ligand, base, t in grid[2::7]]
    results = save_rows(
        tmp_path / "r.csv", [["Ligand", "Base", "Temperature", "Yield"], *done, ["XPhos", "K3PO4", 60, "?"]]
    )
    options = save_rows(tmp_path / "o.csv", [["ligand", "base", "temperature"], *grid, *grid])
    code, _, err = run("next", results, "--options", options, "--wells", 6, "-o", tmp_path / "next.csv")
    rows = load_rows(tmp_path / "next.csv")
    chosen = {(row["ligand"], row["base"], int(row["temperature"])) for row in rows}
    assert (code, len(chosen), "Row 13" in err) == (0, 6, True)
    assert chosen.isdisjoint([*grid[2::7], ("XPhos", "K3PO4", 60)])
    assert ("XPhos", "K3PO4", 100) in chosen
    assert all(int(row["low"]) <= int(row["prediction"]) <= int(row["high"]) for row in rows)
    assert run("next", results, "--options", options, "-o", results)[0] == 2


def test_results_without_reactions_may_have_a_title_and_an_empty_column(tmp_path):
    rows = [["XPhos", "K2CO3", "", 45], ["SPhos", "K3PO4", "", 12], ["dppf", "Cs2CO3", "", 70]]
    plain = save_rows(tmp_path / "a.csv", [["ligand", "base", "yield"], *(row[:2] + row[3:] for row in rows)])
    typed = save_rows(tmp_path / "b.csv", [["Suzuki reaction screen"], ["ligand", "base", "time", "yield"], *rows])
    assert ralign.next_plate(typed, wells=4).table == ralign.next_plate(plain, wells=4).table
