from itertools import combinations

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from ralign import ModelError, NetworkConfig
from ralign.chem.alignment import Alignment
from ralign.chem.graph import graph_of
from ralign.chem.matcher import match
from ralign.nn.batch import collate
from ralign.nn.beam import beam_search
from ralign.nn.conditions import ConditionsNetwork
from ralign.nn.device import choose_device
from ralign.nn.features import featurise
from ralign.nn.fingerprints import GROUP_BITS, fingerprints_of
from ralign.nn.sequence import as_sequences
from tests.helpers import ACYLATION, EXAMPLES, SUZUKI, respelled, understood

TOKENS = 6
ALL_SETS = [members for size in range(1, TOKENS + 1) for members in combinations(range(TOKENS), size)]


def network(**switches):
    torch.manual_seed(0)
    config = NetworkConfig(width=32, encoder_layers=2, decoder_layers=2, heads=4, **switches)
    return ConditionsNetwork(config, TOKENS).eval().requires_grad_(False)


def batch_of(*alignments):
    return collate(featurise(alignments), torch.device("cpu"))


def read_all(net, *alignments):
    sequences = torch.from_numpy(as_sequences(ALL_SETS, TOKENS)).expand(len(alignments), -1, -1)
    return net.read(net.encode(batch_of(*alignments)), sequences)


def test_the_probabilities_of_all_sets_sum_to_one():
    assert read_all(network(), understood(SUZUKI).alignment)[0].exp().sum() == pytest.approx(1, abs=1e-4)


@pytest.mark.parametrize(("required", "banned"), [((), ()), ((1, 4), ()), ((5,), (0, 2))])
def test_a_wide_beam_finds_exactly_the_allowed_sets_in_order(required, banned):
    net, alignment = network(), understood(SUZUKI).alignment
    exact = dict(zip(ALL_SETS, read_all(net, alignment)[0][0].tolist(), strict=True))
    allowed = [members for members in ALL_SETS if set(required) <= set(members) and not set(banned) & set(members)]
    penalties = np.where(np.isin(range(TOKENS), banned), np.inf, 0)
    (found,) = beam_search(net, net.encode(batch_of(alignment)), 64, required, penalties)
    assert list(found) == sorted(allowed, key=lambda members: -exact[members])
    assert list(found.values()) == pytest.approx([exact[members] for members in found], abs=1e-4)


def test_a_reaction_scores_the_same_alone_and_in_a_batch():
    net, alignments = network(), [understood(text).alignment for text in EXAMPLES.values()]
    together = read_all(net, *alignments)[0]
    for row, alignment in zip(together, alignments, strict=True):
        assert torch.allclose(row, read_all(net, alignment)[0][0], atol=1e-4)


@given(st.integers(0, 10**6))
def test_network_and_fingerprints_ignore_atom_order(seed):
    # Built without the parser, which would restore the canonical order.
    reactants, product = (graph_of(side.split(".")) for side in respelled(SUZUKI, seed).split(">>"))
    shuffled, canonical = Alignment(reactants, product, match(reactants, product)), understood(SUZUKI).alignment
    scores = read_all(network(), shuffled, canonical)[0]
    assert torch.allclose(scores[0], scores[1], atol=1e-4)
    assert all((array[0] == array[1]).all() for array in fingerprints_of(featurise([shuffled, canonical])))


def test_fingerprints_keep_the_values_that_stored_models_were_built_with():
    prints = fingerprints_of(featurise([understood(ACYLATION).alignment]))
    assert (prints.transformation[0], prints.product[0, 0], prints.centre[0, 0]) == (
        -300889814579937280,
        17592186044496,
        7512005281203650561,
    )


def test_aryl_halides_share_a_transformation_but_acid_chlorides_do_not():
    halides = ["Brc1ccccc1.CN>>CNc1ccccc1", "Clc1ccccn1.NCC>>CCNc1ccccn1", ACYLATION]
    bromide, chloride, acyl = fingerprints_of(featurise([understood(t).alignment for t in halides])).transformation
    assert bromide == chloride != acyl


def test_protecting_groups_share_a_transformation_but_not_its_last_bits():
    groups = ["CC(C)(C)O", "c1ccccc1CO", "c1cccc2c1-c1ccccc1C2CO", "C=CCO"]
    keys = fingerprints_of(featurise([understood(f"{r}C(=O)NCCC>>NCCC").alignment for r in groups])).transformation
    assert (len(set(keys >> GROUP_BITS)), len(set(keys))) == (1, 4)


@pytest.mark.parametrize("centre_heads", [True, False])
def test_only_centre_heads_give_no_weight_outside_the_centre(centre_heads):
    alignment = understood(SUZUKI).alignment
    outside = sorted(set(range(len(alignment.atoms))) - alignment.centre)
    for weights in read_all(network(centre_heads=centre_heads), alignment)[1].attention:
        assert bool(weights[0, :2][..., outside].any()) != centre_heads
        assert weights[0, 2:][..., outside].all()


@pytest.mark.parametrize("fusion", [True, False])
def test_only_fusion_lets_a_reactant_see_the_product(fusion):
    batches = [batch_of(understood(f"OCc1ccccc1>>{product}").alignment) for product in ("O=Cc1ccccc1", "ClCc1ccccc1")]
    first, second = (network(fusion=fusion).encoder(batch)[batch.slots[0, :8]] for batch in batches)
    assert torch.allclose(first, second, atol=1e-5) != fusion


def test_the_network_keeps_every_tensor_on_its_device():
    # The meta device stands in for a GPU: mixing it with the CPU is an error too.
    batch = collate(featurise([understood(SUZUKI).alignment]), torch.device("meta"))
    net, sequences = network().to("meta"), torch.from_numpy(as_sequences([(0, 3)], TOKENS)).to("meta")
    assert net.read(net.encode(batch), sequences.unsqueeze(0))[0].device.type == "meta"


def test_the_device_is_chosen_automatically_unless_set(monkeypatch):
    monkeypatch.delenv("RALIGN_DEVICE", raising=False)
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(torch.backends.mps, "is_available", lambda: True)
    assert choose_device().type == "mps"
    monkeypatch.setenv("RALIGN_DEVICE", "CPU")
    assert choose_device().type == "cpu"
    with pytest.raises(ModelError, match="auto, mps, cpu"):
        choose_device("cuda")
    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "device_count", lambda: 1)
    assert choose_device("auto").type == "cuda"
