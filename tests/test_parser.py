import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st
from rdkit import Chem
from rdkit.Chem import rdChemReactions, rdDepictor

from ralign import ReactionError
from ralign.chem.editor import read_drawing
from ralign.chem.parser import MAX_CHARACTERS, parse_reaction, read_reaction
from ralign.chem.reagents import library
from tests.helpers import ACYLATION, EXAMPLES, respelled, understood


def rxn_block(smiles, v3000=False):
    drawn = rdChemReactions.ReactionFromSmiles(smiles)
    for mol in (*drawn.GetReactants(), *drawn.GetAgents(), *drawn.GetProducts()):
        Chem.SanitizeMol(mol)
        rdDepictor.Compute2DCoords(mol)
    return rdChemReactions.ReactionToRxnBlock(drawn, separateAgents=True, forceV3000=v3000)


@given(st.sampled_from(list(EXAMPLES.values())), st.integers(0, 10**6))
def test_order_and_spelling_do_not_matter(reaction, seed):
    assert parse_reaction(respelled(reaction, seed)) == parse_reaction(reaction)


@given(st.sampled_from(list(EXAMPLES.values())), st.data())
def test_a_typing_slip_is_read_or_refused_but_never_crashes(reaction, data):
    place = data.draw(st.integers(0, len(reaction)))
    slip = data.draw(st.text("CNOcn()[]=#@+-.>|~*/\\:$%120 H,\n→é", max_size=3))
    text = reaction[:place] + slip + reaction[place + data.draw(st.integers(0, 3)) :]
    with contextlib.suppress(ReactionError):
        assert understood(text).alignment.centre


@given(st.text(max_size=40))
def test_text_without_an_arrow_is_refused(text):
    with pytest.raises(ReactionError):
        parse_reaction(text.replace(">", "").replace("→", ""))


@pytest.mark.parametrize(
    "text",
    [
        "[H]N([H])Cc1ccccc1.CC(=O)Cl>>[H]N(Cc1ccccc1)C(C)=O",
        "CC(=O)Cl + NCc1ccccc1 -> CC(=O)NCc1ccccc1",
        "CC(=O)Cl+NCc1ccccc1→CC(=O)NCc1ccccc1",
        "CC(=O)Cl.NCc1ccccc1 --> CC(=O)NCc1ccccc1",
        "CC(=O)Cl.NCc1ccccc1>>Cl.CC(=O)NCc1ccccc1",
        f"  {ACYLATION} entry 7 \n",
        f"{ACYLATION} |f:0.1|",
        "*Cl.NCc1ccccc1>>CC(=O)NCc1ccccc1 |$Ac$|",
        rxn_block(ACYLATION),
        rxn_block(ACYLATION, v3000=True),
    ],
)
def test_ordinary_ways_of_writing_one_reaction(text):
    assert parse_reaction(text) == parse_reaction(ACYLATION)


def test_a_dative_bond_is_not_an_arrow():
    reaction = parse_reaction("Brc1ccccc1.OB(O)c1ccccc1>CP(C)(C)->[Pd](Cl)(Cl)<-P(C)(C)C>c1ccc(-c2ccccc2)cc1")
    assert (len(reaction.reactants), len(reaction.agents)) == (2, 1)


@pytest.mark.parametrize(
    ("above", "names"),
    [
        ("Pd(OAc)2, BINAP", {"Pd(OAc)2", "BINAP"}),
        ("k2co3; THF/water", {"K2CO3", "THF", "water"}),
        ("Pd/C, H2, 1,4-dioxane", {"Pd/C", "H2", "dioxane"}),
        ("Pd(PPh3)4 (5 mol%), 2 M Na2CO3, 80 °C, 2 h", {"Pd(PPh3)4", "Na2CO3"}),
        ("NBS", {"NBS"}),
        ("CO", {"MeOH"}),
    ],
)
def test_names_over_the_arrow(above, names):
    agents = parse_reaction(f"Brc1ccccc1.C1CCNCC1>{above}>c1ccc(N2CCCCC2)cc1").agents
    assert {substance.name for substance in library().read(agents).substances} == names


def test_an_rxn_file_keeps_stereo_and_agents(tmp_path):
    smiles = "C[C@H](N)/C=C\\C.CC(=O)Cl>CCN(CC)CC>C[C@H](NC(C)=O)/C=C\\C"
    (tmp_path / "step.RXN").write_text(rxn_block(smiles), "utf-8-sig", newline="\r\n")
    assert read_reaction(str(tmp_path / "step.RXN")) == parse_reaction(smiles)


def test_a_by_product_larger_than_the_product_is_set_aside():
    wittig = "O=Cc1ccccc1.C=P(c1ccccc1)(c1ccccc1)c1ccccc1>>C=Cc1ccccc1.O=P(c1ccccc1)(c1ccccc1)c1ccccc1"
    assert parse_reaction(wittig).product == "C=Cc1ccccc1"


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("", "no reaction"),
        ("CC(=O)NCc1ccccc1", "no reaction arrow"),
        ("CCO>>", "no product"),
        (">>CCO", "no reactant"),
        ("CC(=O)Cl.CN(C)(C)(C)C>>CC(=O)N(C)C", "Reactant 2 .* N with 5 bonds"),
        ("CCO>>C1CC", r"Product 1 \(C1CC\)"),
        ("c1ccnc1.CI>>Cn1cccc1", r"Reactant 1 .*\[nH\]"),
        ("BocN1CCCCC1>>C1CCNCC1", "abbreviation"),
        ("[Ts]OCC.CN>>CNCC", "tosyl"),
        ("*C(=O)Cl.NC>>*C(=O)NC", "R group"),
        ("*N1CCCCC1>>C1CCNCC1 |$PG$|", '"PG"'),
        ("CCO>Pd(OAc)3>CC=O", r"Did you mean Pd\(OAc\)2"),
        ("CCO>>CC=O>>CC(=O)O", "one step at a time"),
        ("CCO>>CC=O\nCCCO>>CCC=O", "several reactions"),
        ("Cc1ccccc1.BrBr>>Cc1ccccc1Br.Cc1ccc(Br)cc1", "two main products"),
        (rxn_block(ACYLATION)[:-400], "cut short"),
        ("C" * MAX_CHARACTERS + ">>C", "longer than"),
        ("C" * 800 + "O>>" + "C" * 800 + "Cl", "atoms"),
    ],
    ids=lambda value: value[:30],
)
def test_refusals_name_the_cause(text, words):
    with pytest.raises(ReactionError, match=words):
        parse_reaction(text)


def test_pasted_text_never_opens_a_file(tmp_path):
    (tmp_path / "secret.rxn").write_text(rxn_block(ACYLATION))
    with pytest.raises(ReactionError):
        parse_reaction(str(tmp_path / "secret.rxn"))


@pytest.mark.parametrize(
    ("drawn", "repaired", "words"),
    [
        ("c1cc2c(ncc2)cc1.CI>>C[n]1c2c(cccc2)cc1", "c1cc2c([nH]cc2)cc1.CI>>C[n]1c2c(cccc2)cc1", "structures only"),
        ("Cc1cnnc1.c1cncn1", "Cc1cn[nH]c1.c1c[nH]cn1", None),
        ("Cc1ccnn1", "Cc1cc[nH]n1", "Check the tautomer"),
        ("CCCO>>CCC=O.CCC#N", "CCCO>>CCC=O.CCC#N", "two arrows"),
        ("[Sn]c1ccncc1>>C/C=C/C |$Boc$|", "[Sn]c1ccncc1>>C/C=C/C |$Boc$|", "E or Z"),
    ],
)
def test_what_the_editor_alters_is_repaired_or_said(drawn, repaired, words):
    text, remarks = read_drawing(drawn)
    assert [Chem.CanonSmiles(side) for side in text.split()[0].split(">>")] == [
        Chem.CanonSmiles(side) for side in repaired.split()[0].split(">>")
    ]
    assert text.split()[1:] == repaired.split()[1:]
    assert words in " ".join(remarks) if words else not remarks
