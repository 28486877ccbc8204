import re
from itertools import pairwise

import pytest

import ralign
from ralign.chem.classes import select, solvent_rank
from tests.helpers import ACYLATION, EXAMPLES, SUZUKI, respelled


def substances(suggestion):
    return {component.substance for component in suggestion.components}


@pytest.mark.parametrize(
    ("example", "roles"),
    [
        ("Suzuki coupling", {"catalyst", "base", "solvent"}),
        ("Amide coupling", {"coupling agent", "solvent"}),
        ("Nitro reduction", {"reductant", "solvent"}),
        ("Buchwald-Hartwig", {"catalyst", "base", "solvent"}),
        ("Boc removal", {"acid"}),
        ("Alcohol oxidation", {"solvent"}),
    ],
)
def test_the_first_suggestions_are_whole_recipes(example, roles):
    for suggestion in ralign.suggest_conditions(EXAMPLES[example], top=3).suggestions:
        assert roles <= {component.role for component in suggestion.components}, suggestion.names


@pytest.mark.parametrize("reaction", EXAMPLES.values(), ids=EXAMPLES)
def test_answers_are_distinct_ordered_and_independent_of_spelling(reaction):
    answer = ralign.suggest_conditions(reaction)
    chances = [each.probability for each in answer.suggestions]
    assert len({each.smiles for each in answer.suggestions}) == len(answer.precedents) == 5
    assert chances == sorted(chances, reverse=True)
    assert 0 < sum(chances) <= 1
    assert all(c.probability >= each.probability - 1e-6 for each in answer.suggestions for c in each.components)
    assert ralign.suggest_conditions(respelled(reaction, 1)).to_dict() == answer.to_dict()


def test_a_recipe_is_whole_even_where_the_nearest_records_are_not():
    # Biphenyl is the test reaction of catalyst patents, whose own catalysts the records lack.
    for suggestion in ralign.suggest_conditions("Brc1ccccc1.OB(O)c1ccccc1>>c1ccc(-c2ccccc2)cc1").suggestions:
        assert "catalyst" in {component.role for component in suggestion.components}


def test_precedents_share_the_transformation():
    answer = ralign.suggest_conditions(SUZUKI)
    assert answer.warning is None
    assert answer.metals["palladium"] > max(0.8, sum(each.probability for each in answer.suggestions))
    assert {ralign.suggest_conditions(p.reaction).reaction_type for p in answer.precedents} == {"Suzuki coupling"}


def test_a_transformation_without_precedent_is_flagged_with_its_accuracy():
    answer = ralign.suggest_conditions("C[Ge](C)(C)c1ccccc1>>C[Ge](C)([Se]C)c1ccccc1")
    assert not answer.precedents
    assert re.search(r"no precedent.* \d+% of the time", answer.warning)


def test_approaches_are_told_apart():
    approaches = ralign.suggest_conditions(EXAMPLES["Nitro reduction"], top=15).approaches()
    assert {"Pd/C + H2", "Fe"} <= approaches.keys()
    assert len(approaches["Pd/C + H2"]) > 1


def test_banning_keeps_the_list_full():
    banned = ["palladium", "alcohol solvents"]
    suggestions = ralign.suggest_conditions(EXAMPLES["Nitro reduction"], ban=banned).suggestions
    assert len(suggestions) == 5
    assert all(substances(each).isdisjoint(select(banned)) for each in suggestions)


def test_fixing_by_name_and_over_the_arrow_agree():
    named = ralign.suggest_conditions(SUZUKI, fix=["cs2co3", "2-MeTHF"]).suggestions
    drawn = ralign.suggest_conditions(SUZUKI.replace(">>", ">[Cs+].[Cs+].[O-]C([O-])=O.CC1CCCO1>")).suggestions
    assert len(named) == 5
    assert [each.names for each in named] == [each.names for each in drawn]
    assert all(select(["Cs2CO3", "2-MeTHF"]) <= substances(each) for each in named)


def test_an_unusual_fixed_catalyst_still_gets_recipes():
    suggestions = ralign.suggest_conditions(SUZUKI.replace(">>", ">CP(C)(C)->[Pd](Cl)(Cl)<-P(C)(C)C>")).suggestions
    assert len(suggestions) == 5
    assert all(select(["PdCl2", "PMe3"]) <= substances(each) for each in suggestions)


def test_an_unknown_agent_over_the_arrow_is_kept_and_said_so():
    answer = ralign.suggest_conditions(ACYLATION.replace(">>", ">CCCCCCCN(C)CCC>"))
    assert all("CCCCCCCN(C)CCC" in each.smiles for each in answer.suggestions)
    assert "does not know" in answer.notes[-1]


def test_a_stock_list_is_kept_to(tmp_path):
    shelf = ["Pd(OAc)2", "SPhos", "PPh3", "K3PO4", "KF", "toluene", "EtOH", "THF"]
    (tmp_path / "shelf.txt").write_text("\n".join([*shelf, "unobtainium"]))
    answer = ralign.suggest_conditions(SUZUKI, stock=tmp_path / "shelf.txt")
    suggestions = answer.suggestions
    assert "Not in the reagent library: unobtainium" in answer.notes[0]
    assert len(suggestions) == 5
    assert all(substances(each) <= select([*shelf, "water"]) for each in suggestions)


def test_greener_solvents_come_first_when_preferred():
    def ranks(**options):
        return set(map(solvent_rank, substances(ralign.suggest_conditions(reaction, **options).suggestions[0])))

    reaction = EXAMPLES["Amide coupling"]
    assert "hazardous" in ranks()
    assert "hazardous" not in ranks(green=True)


@pytest.mark.parametrize(
    ("options", "words"),
    [({"fix": "DCM", "ban": "chlorinated solvents"}, "both fixed and banned"), ({"ban": "paladium"}, "paladium")],
)
def test_impossible_constraints_are_refused(options, words):
    with pytest.raises(ralign.ConstraintError, match=words):
        ralign.suggest_conditions(SUZUKI, **options)


@pytest.mark.parametrize(
    ("reaction", "never"),
    [
        ("O=[N+]([O-])c1ccc(I)c(N2CCCC2)c1>>Nc1ccc(I)c(N2CCCC2)c1", "Pd/C"),
        (EXAMPLES["Nitro reduction, aryl bromide"], "Pd/C"),
        (ACYLATION, "MeOH"),
    ],
)
def test_a_recipe_that_must_spoil_the_substrate_is_not_offered(reaction, never):
    suggestions = ralign.suggest_conditions(reaction).suggestions
    assert len(suggestions) == 5
    assert all(never not in each.names for each in suggestions)


def test_the_report_is_self_contained_and_keeps_user_text_as_text():
    page = ralign.html_report(ralign.suggest_conditions(f"{SUZUKI} <script src=x"))
    assert "<script" not in page
    assert "&lt;script src=x" in page
    assert {source[:5] for source in re.findall(r' src="([^"]*)"', page)} == {"data:"}


def test_a_long_list_is_filled_and_starts_as_a_short_one_does():
    for reaction in EXAMPLES.values():
        few, many = (ralign.suggest_conditions(reaction, top).suggestions for top in (3, 10))
        assert [(each.names, each.probability) for each in few] == [(each.names, each.probability) for each in many[:3]]
        assert len({each.names for each in many}) == 10, reaction
        parts = [part for each in many for part in each.components]
        assert len(set(parts)) == len({part.name for part in parts})
        assert all(first.probability >= second.probability for first, second in pairwise(many))
