import json

import pytest
import torch

import ralign
from ralign.chem.agent_order import in_papers_order, whole_molecules
from ralign.nn.batch import collate
from ralign.nn.beam import beam_search
from ralign.nn.features import featurise
from ralign.nn.generation import _merged
from ralign.nn.sequence import SequenceNetwork, as_sequences
from ralign.nn.spelling import Speller, learn_pieces
from tests.helpers import ACYLATION, EXAMPLES, SUZUKI, understood

CARBONATE = "O=C([O-])[O-].[K+].[K+]"


def test_ions_join_into_salts_in_the_papers_order():
    molecules = whole_molecules(["O", "[K+]", "[K+]", "O=C([O-])[O-]", "[I-]", "[K+]", "ClCCl", "[Pd]", "CO", "CO"])
    assert in_papers_order(molecules) == ["[Pd]", "[I-].[K+]", "CO", "ClCCl", CARBONATE, "O"]


def test_a_molecule_that_was_never_seen_can_be_spelled():
    speller = Speller(learn_pieces({"CCO": 9, "CCCl": 1, "BrCC": 2, "OB(O)C": 1}, 6))
    assert len(speller.spell(["CCO"])) == 1
    assert speller.read(speller.spell(["CCBr", "ClCCCl"])) == ["CCBr", "ClCCCl"]


def test_invalid_beams_are_dropped_and_equal_sets_merged():
    speller = Speller(["CO ", "OC ", "O ", "C( "])
    merged = _merged(speller, {(3,): -0.1, (2,): -1.5, (0, 2): -2.0, (2, 1): -2.0, (): -3.0})
    assert list(merged) == [{"CO", "O"}, {"O"}]
    assert merged[frozenset(["CO", "O"])] == pytest.approx(-1.307, abs=1e-3)


def test_search_and_scoring_agree_with_reading_whole_sequences():
    torch.manual_seed(0)
    network = SequenceNetwork(ralign.NetworkConfig(width=16, heads=2), 5, 6).eval().requires_grad_(False)
    memories = network.encode(
        collate(featurise([understood(t).alignment for t in (SUZUKI, ACYLATION)]), network.device)
    )
    found = beam_search(network, memories, 20)
    sequences = [list(each) for each in found]
    table = torch.from_numpy(as_sequences(sequences[0] + sequences[1], 5)).view(2, 20, -1)
    for row, read in enumerate(network.read(memories, table)[0].tolist()):
        assert list(found[row].values()) == pytest.approx(read, abs=1e-4)
    assert beam_search(network, memories, 0, given=[[], sequences[1]]) == [{}, pytest.approx(found[1], abs=1e-4)]
    joined = beam_search(network, memories, 3, given=[sequences[0][-4:], []])
    assert joined[0] == pytest.approx({tokens: found[0][tokens] for tokens in joined[0]}, abs=1e-4)
    assert [len(each) for each in joined] == [7, 3]


def test_a_toy_generator_learns_its_agents(run, toy_table, tmp_path):
    small = ["--width", 32, "--encoder-layers", 1, "--passes", 12, "--batch-size", 8, "--learning-rate", 0.01]
    assert run("train", "generation", toy_table, "-o", tmp_path / "m", *small)[0] == 0
    scores = json.loads(run("evaluate", tmp_path / "m", toy_table, "--json")[1])["slices"]["all rows"]["accuracy"]
    assert scores["whole set"]["SMILES decoder alone"]["top-1"] > 80 > scores["whole set"]["most popular"]["top-1"]
    assert ralign.suggest_conditions(SUZUKI, model=tmp_path / "m").suggestions[0].names == "Pd(PPh3)4; K2CO3; dioxane"


def test_the_shipped_generator_names_its_reagents_and_heeds_bans():
    reaction = EXAMPLES["Boc removal"]
    assert ralign.suggest_conditions(reaction, model="generation").suggestions[0].approach in ("TFA", "HCl")
    assert not any(
        "TFA" in each.names for each in ralign.suggest_conditions(reaction, ban="TFA", model="generation").suggestions
    )
