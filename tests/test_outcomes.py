import json
import math

import pandas as pd
import pytest

import ralign
from ralign.nn.stand_ins import SHARE, WELL, with_stand_ins
from ralign.predict.screen import screen_of
from tests.helpers import EXAMPLES, SUZUKI, respelled

PLATE = "Brc1cccnc1.Cc1ccc(N)cc1>>Cc1ccc(Nc2cccnc2)cc1"
IMINE_AND_THIOL = "O=C(/N=C/c1ccccc1)c1ccccc1.Sc1ccccc1"


@pytest.mark.parametrize(
    ("reaction", "title"),
    [
        (PLATE, "Buchwald-Hartwig"),
        ("Ic1ccc2ncccc2c1.Cc1ccc2c(cnn2C2CCCCO2)c1B(O)O>>Cc1ccc2c(cnn2C2CCCCO2)c1-c1ccc2ncccc2c1", "Suzuki"),
        ("Cn1cnc(C#N)c1.Fc1ccccc1Br>>Cn1cnc(C#N)c1-c1ccccc1F", "Direct arylation"),
        ("O=S(=O)(F)c1ccc(Cl)cc1.OCCCCc1ccccc1>>FCCCCc1ccccc1", "Deoxyfluorination"),
        (EXAMPLES["Amide coupling"], "General"),
    ],
)
def test_the_centre_picks_the_model(run, reaction, title):
    answer = json.loads(run("yield", reaction, "--json")[1])
    assert answer["model"].startswith(title)
    assert answer["in_domain"]
    assert 0 <= answer["interval"][0] <= answer["value"] <= answer["interval"][1] <= 100
    assert len(answer["nearest"]) == 6
    assert ralign.predict_yield(respelled(reaction, 1)).to_dict() == answer


@pytest.mark.parametrize(
    ("reaction", "reagents", "numbers", "words"),
    [
        (EXAMPLES["Buchwald-Hartwig"], [], {}, "unlike its reactants"),
        (PLATE, ["Cs2CO3"], {}, "no base like Cs2CO3"),
        (PLATE, ["CuI"], {}, "no catalyst like CuI"),
        (PLATE, ["NaBH4"], {}, "no reductant such as NaBH4"),
        (PLATE, [], {"temperature": 120}, "only at 60"),
    ],
)
def test_outside_its_domain_a_plate_model_says_what_it_covers(reaction, reagents, numbers, words):
    answer = ralign.predict_yield(reaction, reagents, numbers)
    assert answer.is_general
    assert "covers p-toluidine" in answer.notes[0]
    assert words in answer.notes[0]
    forced = ralign.predict_yield(reaction, reagents, numbers, model="buchwald_hartwig")
    assert (forced.in_domain, forced.general) == (False, answer.estimate)


def test_reagents_count_by_name_and_over_the_arrow_and_fill_the_screen():
    named = ralign.predict_yield(PLATE, ["XPhos", "P2Et", "3-methylisoxazole"])
    drawn = ralign.predict_yield(PLATE.replace(">>", ">XPhos>"), {"Base": "p2et", "additive": "Cc1ccon1"})
    screen = screen_of(named.model, named.well)
    assert named.estimate == drawn.estimate
    assert named.nearest()[0].is_same
    assert (screen.roles, len(screen.rows), len(screen.columns)) == (("ligand", "base"), 4, 3)
    cell = screen.cells[screen.rows.index("XPhos")][screen.columns.index("P2Et")]
    assert cell.value == pytest.approx(named.estimate.value, abs=0.01)


def test_a_new_reagent_is_answered_through_the_measured_ones_most_like_it():
    known = {"ligand": ["CP(C)C", "c1ccc(P(c2ccccc2)c2ccccc2)cc1", "CCP(CC)CC"], "base": ["CCN(CC)CC", "[Na+].[OH-]"]}
    wells = pd.DataFrame(
        {"ligand": ["CP(C)C", "Cc1ccc(P(c2ccccc2)c2ccccc2)cc1", "?mix"], "base": ["CCN(CC)CC"] * 2 + ["N"]}
    )
    rows = with_stand_ins(wells, known, {role: ~wells[role].isin(known[role]).to_numpy() for role in known})
    assert all(rows[role].isin(known[role]).all() for role in known)
    assert rows.groupby(WELL).size().tolist() == [1, 3, 6]
    assert rows.groupby(WELL)[SHARE].sum().tolist() == pytest.approx([1, 1, 1])
    assert rows[rows[WELL] == 1].set_index("ligand")[SHARE][known["ligand"][1]] > 0.7


def test_each_suggestion_has_the_general_models_range():
    for each in ralign.suggest_conditions(SUZUKI).suggestions:
        alone = ralign.predict_yield(SUZUKI, [part.name for part in each.components], model="general_yield")
        assert each.expected_yield.value == pytest.approx(alone.estimate.value, abs=0.01)
        assert each.expected_yield.high - each.expected_yield.low > 40


@pytest.mark.parametrize("celsius", [-40, 25, 120])
def test_site_shares_follow_equation_1_with_equivalent_sites_together(celsius):
    sites = ralign.predict_selectivity("c1ccncc1", radical="CF3", temperature=celsius).sites
    assert sorted(len(site.atoms) for site in sites) == [1, 2, 2]
    assert sum(site.share for site in sites) == pytest.approx(1)
    first, second = sites[:2]
    ratio = math.exp((second.barrier.value - first.barrier.value) * 4184 / (8.314462 * (celsius + 273.15)))
    assert first.share / second.share == pytest.approx(ratio * len(first.atoms) / len(second.atoms), rel=1e-4)


def test_a_drawn_product_picks_its_site_and_furan_reacts_beside_oxygen(run):
    answer = json.loads(run("selectivity", "c1ccoc1.F[C](F)F>>FC(F)(F)c1ccoc1", "--json")[1])
    assert [site["product"] for site in answer["sites"]] == ["FC(F)(F)c1ccco1", "FC(F)(F)c1ccoc1"]
    assert (answer["value"], answer["in_domain"]) == (answer["sites"][1]["value"], True)


def test_a_drug_like_arene_is_flagged():
    answer = ralign.predict_selectivity("Cn1c(=O)c2c(ncn2C)n(C)c1=O", radical="[CH3]")
    assert "unlike its reactants" in " ".join(answer.warnings)


def test_catalysts_are_ranked_with_ee_and_the_caveat(run):
    answer = ralign.predict_selectivity(IMINE_AND_THIOL, catalyst="TRIP")
    values, trip = [each.ddg.value for each in answer.catalysts], answer.asked
    assert (len(values), values) == (43, sorted(values, reverse=True))
    assert "iPr3" in trip.name
    assert trip.ddg.value == pytest.approx(0.5925 * math.log((100 + trip.ee.value) / (100 - trip.ee.value)), abs=0.01)
    assert "catalyst hand" in answer.notes[0]
    whole = f"{IMINE_AND_THIOL}>{trip.smiles}>O=C(NC(Sc1ccccc1)c1ccccc1)c1ccccc1"
    assert json.loads(run("selectivity", whole, "--json")[1])["value"] == round(trip.ddg.value, 1)
    assert ralign.predict_selectivity(IMINE_AND_THIOL, catalyst="TsOH").warnings
