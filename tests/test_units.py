import pytest

import ralign
from ralign.chem.measurements import read_condition
from tests.helpers import load_rows, save_rows

ARYLATION = "Cn1cnc(C#N)c1.Fc1ccccc1Br>>Cn1cnc(C#N)c1-c1ccccc1F"
REAGENTS = {"ligand": "XPhos", "base": "KOAc", "solvent": "DMA"}


@pytest.mark.parametrize(
    ("cell", "title", "number"),
    [
        ("30 min", "time", 0.5),
        ("2 h", "t (min)", 120),
        ("45", "t (min)", 45),
        ("overnight", "Time / h", 16),
        ("2 days", "time_h", 48),
        ("–78 °C", "Temp.", -78),
        ("80 ± 2 °C", "T (K)", 353.15),
        ("r.t.", "T (°C)", 22),
        ("100 mM", "conc", 0.1),
        ("2,5 eq.", "base (equiv)", 2.5),
        ("5 wt%", "conc (wt%)", 5),
        ("rt", "time", None),
        ("2 weeks", "time", None),
    ],
)
def test_a_cell_is_read_in_its_columns_unit(cell, title, number):
    assert read_condition(cell, title, title) == number


def predicted(tmp_path, numbers):
    cells = {"reaction": ARYLATION, **REAGENTS, **numbers}
    ralign.predict_table("direct_arylation", save_rows(tmp_path / "t.csv", [cells, cells.values()]), tmp_path / "o.csv")
    return load_rows(tmp_path / "o.csv")[0]


def test_a_model_reads_its_numbers_under_other_titles_and_units(tmp_path):
    plain = predicted(tmp_path, {"temperature_c": 120, "concentration_m": 0.153})
    other = predicted(tmp_path, {"T (K)": 393.15, "Conc. (mM)": 153})
    assert (other["prediction"], other["message"]) == (plain["prediction"], "")
    asked = ralign.predict_yield(ARYLATION, REAGENTS, {"Temp (°F)": 248, "concentration": 0.153})
    assert asked.estimate.cells()[0] == plain["prediction"]
    assert predicted(tmp_path, {"T (K)": 363.15, "Conc. (mM)": 153})["prediction"] != plain["prediction"]


def test_a_number_that_is_missing_is_named(tmp_path):
    assert (
        predicted(tmp_path, {"concentration": 0.1})["message"] == "No temperature (°C) was given, so this is for 105."
    )
    assert "No temperature" in " ".join(ralign.predict_yield(ARYLATION, REAGENTS).notes)
