import json

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from rdkit import Chem

import ralign
from ralign.chem.alignment import Alignment
from ralign.chem.graph import graph_of
from ralign.chem.groups import atoms_cut_with, groups_of, without_group
from ralign.chem.parser import parse_reaction
from ralign.predict.attention import explain_suggestion
from ralign.predict.conditions import advisor
from ralign.predict.embeddings import projections
from ralign.predict.space import place_on_map, precedent_on_map
from tests.helpers import EXAMPLES, SUZUKI, load_rows, understood

NITRO = EXAMPLES["Nitro reduction, aryl bromide"]


@pytest.mark.parametrize(
    ("model", "reaction"),
    [("conditions", NITRO), ("generation", NITRO), ("yield", SUZUKI), ("selectivity", "c1ccoc1.[CH3]>>Cc1ccco1")],
)
def test_each_kind_of_weight_sums_to_one_and_centre_heads_keep_to_the_centre(run, model, reaction):
    components = json.loads(run("explain", reaction, "--json", "--model", model)[1])["components"]
    assert len({str(each["atoms"]) for each in components}) == len(components) > 0
    for atoms in (each["atoms"] for each in components):
        assert [sum(atom[kind] for atom in atoms) for kind in ("centre_heads", "other_heads")] == pytest.approx(
            [1, 1], abs=1e-4
        )
        assert not any(atom["centre_heads"] for atom in atoms if not atom["in_centre"])
        assert any(atom["other_heads"] for atom in atoms if not atom["in_centre"])


@settings(max_examples=10)
@given(st.randoms(use_true_random=False))
def test_weights_follow_their_atoms_when_the_smiles_is_reordered(chance):
    # Built without the parser, which would restore the canonical order.
    answer = ralign.suggest_conditions(NITRO)
    original, sides, moved = answer.reaction.alignment, [], []
    for side in (original.reactants, original.product):
        order = chance.sample(range(len(side.atoms)), len(side.atoms))
        mol = Chem.RenumberAtoms(Chem.MolFromSmiles(side.smiles), order)
        sides.append(graph_of([Chem.MolToSmiles(mol, canonical=False)]))
        moved.append([order[i] for i in json.loads(mol.GetProp("_smilesAtomOutputOrder").replace(",]", "]"))])
    shuffled = Alignment(*sides, [moved[0].index(original.sources[i]) for i in moved[1]])
    places = moved[0] + [original.product_start + i for i in moved[1]]
    before, after = (explain_suggestion(advisor().model, each, answer.suggestions[0]) for each in (original, shuffled))
    for name, weights in before.weights.items():
        assert np.allclose(after.weights[name], weights[:, :, places], atol=1e-4)


def test_a_layer_or_head_can_stand_alone():
    explanation = ralign.explain(SUZUKI).explanation
    name, weights = next(iter(explanation.weights.items()))
    assert explanation.attention(name, 2, 4).centre_heads == pytest.approx(weights[1, 3])
    assert explanation.attention(name, 2, 5).other_heads == pytest.approx(weights[1, 4])


def test_pictures_and_weights_are_written(run, tmp_path):
    for name in ("a.svg", "a.png", "a.csv"):
        assert "boronic acid" in run("explain", SUZUKI, "-o", tmp_path / name)[1]
    assert b"<svg" in (tmp_path / "a.svg").read_bytes()
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    first = ralign.explain(SUZUKI).explanation.to_dict()["components"][0]["atoms"][0]
    assert float(load_rows(tmp_path / "a.csv")[0]["other_heads"]) == first["other_heads"]


@pytest.mark.parametrize("reaction", EXAMPLES.values(), ids=EXAMPLES)
def test_groups_hold_each_atom_once_and_a_cut_leaves_the_same_change(reaction):
    mapped = understood(reaction)
    groups = groups_of(mapped.alignment)
    assert sorted(atom for group in groups for atom in group.atoms) == list(range(len(mapped.alignment.atoms)))
    for group in (each for each in groups if atoms_cut_with(mapped.alignment, each)):
        cut = without_group(mapped, group).alignment
        assert len(cut.atoms) < len(mapped.alignment.atoms)
        assert len(cut.bond_changes) == len(mapped.alignment.bond_changes)


def test_hydrogen_takes_a_groups_place_and_stereocentres_stay():
    mapped = understood("C[C@H](N)c1ccc(Br)cc1.CC(=O)Cl>>C[C@H](NC(C)=O)c1ccc(Br)cc1")
    (bromide,) = (group for group in groups_of(mapped.alignment) if group.name == "aryl bromide")
    expected = parse_reaction("C[C@H](N)c1ccccc1.CC(=O)Cl>>C[C@H](NC(C)=O)c1ccccc1")
    assert str(without_group(mapped, bromide)) == str(expected)


def test_the_two_encoders_start_alike_and_end_differently():
    alignment = understood(NITRO).alignment
    aligned, unaligned = projections(alignment).values()
    assert aligned.points.shape == unaligned.points.shape == (4, len(alignment.atoms), 2)
    assert not np.allclose(aligned.points[-1], unaligned.points[-1], atol=0.1)


@pytest.mark.parametrize("name", ["Suzuki coupling", "Nitro reduction", "Boc removal"])
def test_a_reaction_lands_among_its_kind_on_the_map(name):
    _, nearest = place_on_map(understood(EXAMPLES[name]).alignment)
    assert ralign.suggest_conditions(precedent_on_map(nearest).reaction).reaction_type == name
