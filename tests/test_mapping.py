import pytest
from rdkit import Chem

from ralign import ReactionError
from ralign.chem.attention_mapper import maps_by_attention
from ralign.chem.description import change_in_words, reaction_type
from ralign.chem.graph import graph_of
from ralign.chem.layout import layout_of
from ralign.chem.parser import parse_reaction
from ralign.chem.reaction import NO_SOURCE
from tests.helpers import ACYLATION, EXAMPLES, respelled, understood

HARDER = [
    "CC(=O)CC(C)=O.NN>>Cc1cc(C)[nH]n1",
    "NC(N)=S.O=C(CBr)c1ccccc1>>Nc1nc(-c2ccccc2)cs1",
    "C#Cc1ccccc1.[N-]=[N+]=NCC>>CCn1cc(-c2ccccc2)nn1",
]


def elements(alignment, atoms, product):
    table = Chem.GetPeriodicTable()
    chosen = [i for i in atoms if (i >= alignment.product_start) == product]
    return "".join(sorted(table.GetElementSymbol(alignment.atoms[i].element) for i in chosen))


@pytest.fixture(scope="module")
def stock_maps():
    from rxnmapper import RXNMapper

    reactions = [parse_reaction(text) for text in [*EXAMPLES.values(), *HARDER]]
    results = RXNMapper().get_attention_guided_atom_maps(list(map(str, reactions)), detailed_output=True)
    return list(zip(reactions, results, strict=True))


@pytest.mark.filterwarnings("ignore:pkg_resources")
def test_the_short_forward_pass_gives_stock_rxnmappers_maps(stock_maps):
    for reaction, stock in stock_maps:
        *_, ours = maps_by_attention(graph_of(reaction.reactants), graph_of([reaction.product]))
        assert ours == stock["pxr_mapping_vector"], reaction


@pytest.mark.filterwarnings("ignore:pkg_resources")
def test_the_fast_path_finds_the_same_change_as_stock_rxnmapper(stock_maps):
    for reaction, stock in stock_maps:
        theirs = understood(stock["mapped_rxn"])
        assert not any("afresh" in note for note in theirs.notes)
        assert understood(str(reaction)).alignment.signature == theirs.alignment.signature, reaction


@pytest.mark.parametrize(
    ("text", "change", "name"),
    [
        (ACYLATION, "C-Cl broken, C-N formed", "N-acylation"),
        (EXAMPLES["Suzuki coupling"], "C-B and C-Br broken, C-C formed", "Suzuki coupling"),
        (EXAMPLES["Amide coupling"], "C-O broken, C-N formed", "Amide coupling"),
        (EXAMPLES["Nitro reduction"], "N-O and N=O broken", "Nitro reduction"),
        (EXAMPLES["Ring-closing metathesis"], "2 × C=C broken, C=C formed", "Olefin metathesis"),
        # Both mappers read this one as the move of a carbon.
        ("C=CCN(CCC=C)S(C)(=O)=O>>CS(=O)(=O)N1CC=CCC1", "2 × C=C broken, C=C formed", "Olefin metathesis"),
        (EXAMPLES["Alcohol oxidation"], "C-O becomes C=O", "Alcohol oxidation"),
        (EXAMPLES["Boc removal"], "C-N broken", "Boc removal"),
        # RXNMapper alone moves the double bond here.
        ("OB(O)C1=CCCCC1.Clc1ccncc1>>C1=C(c2ccncc2)CCCC1", "C-B and C-Cl broken, C-C formed", "Suzuki coupling"),
        # With the reagent not drawn, RXNMapper alone takes the acetyl group from the ring.
        ("Nc1ccccc1>>CC(=O)Nc1ccccc1", "C-N formed", "N-acylation"),
        ("OCCc1ccccc1>>BrCCc1ccccc1", "C-O broken, C-Br formed", "Alcohol to halide"),
        (
            "C[C@H](O)CC.Oc1ccccc1>>C[C@@H](Oc1ccccc1)CC",
            "C-O broken, C-O formed, configuration inverted",
            "Mitsunobu-type substitution",
        ),
        (
            "[CH2:1]=[CH:2][CH:3]=[CH2:4].[CH2:5]=[CH2:6]>>[CH2:1]1[CH:2]=[CH:3][CH2:4][CH2:5][CH2:6]1",
            "2 × C-C formed, C-C becomes C=C and 3 × C=C becomes C-C",
            "Diels-Alder reaction",
        ),
    ],
)
def test_the_change_is_described_and_named(text, change, name):
    alignment = understood(text).alignment
    assert (change_in_words(alignment), reaction_type(alignment)) == (change, name)


def test_the_centre_is_changed_atoms_their_neighbours_and_the_leaving_group():
    alignment = understood("CC(C)(C)OC(=O)N1CCCCC1>>C1CCNCC1").alignment
    assert elements(alignment, alignment.changed, product=True) == "N"
    assert elements(alignment, alignment.centre, product=True) == "CCN"
    assert elements(alignment, alignment.centre, product=False) == "CCCCCCCNOO"


@pytest.mark.parametrize(
    ("text", "changed"),
    [
        ("C[C@H](O)c1ccccc1>>C[C@@H](O)c1ccccc1", "C"),
        ("C/C=C\\CCCO>>C/C=C/CCCO", "CC"),
        ("CCCC(=O)O>>CCCC(=O)[O-]", "O"),
        ("CC(O)c1ccccc1>>C[C@@H](O)c1ccccc1", "C"),
        # The CIP labels flip here, but no configuration does.
        ("N[C@@H](CO)C(=O)O>>N[C@@H](CCl)C(=O)O", "CCl"),
        ("C/C=C(/CO)CF>>C/C=C(/CBr)CF", "BrC"),
    ],
)
def test_charge_and_configuration_count_as_change(text, changed):
    alignment = understood(text).alignment
    assert elements(alignment, alignment.changed, product=True) == changed


def test_product_atoms_without_a_source_are_centre():
    alignment = understood("OCC1CCNCC1>>CC(C)(C)OC(=O)N1CCC(CO)CC1").alignment
    unsourced = {i for i, source in enumerate(alignment.sources, alignment.product_start) if source == NO_SOURCE}
    assert elements(alignment, unsourced, product=True) == "CCCCCOO"
    assert unsourced <= alignment.centre


@pytest.mark.parametrize(
    ("text", "reactants"),
    [
        ("NCc1ccccc1.BrCC=C>>C=CCN(CC=C)Cc1ccccc1", ("C=CCBr", "C=CCBr", "NCc1ccccc1")),
        ("CI.Nc1ccccc1>>CN(C)c1ccccc1", ("CI", "CI", "Nc1ccccc1")),
        ("Brc1ccccc1>>c1ccc(-c2ccccc2)cc1", ("Brc1ccccc1", "Brc1ccccc1")),
        ("Oc1ccc(Br)cc1>>Oc1ccc(Br)cc1Br", ("Oc1ccc(Br)cc1",)),
        ("[Na+].[O-]c1ccccc1.BrCC>>CCOc1ccccc1", ("CCBr", "[O-]c1ccccc1.[Na+]")),
        ("Cl.NCc1ccccc1.CC(=O)O>>CC(=O)NCc1ccccc1", ("CC(=O)O", "NCc1ccccc1.Cl")),
        ("Brc1ccccc1>C1COCCN1.CN(C)C=O>c1ccc(N2CCOCC2)cc1", ("Brc1ccccc1", "C1COCCN1")),
        ("OCCc1ccccc1.ClCCl>>ClCCc1ccccc1", ("OCCc1ccccc1",)),
    ],
)
def test_what_counts_as_a_reactant(text, reactants):
    assert understood(text).reactants == reactants


def test_agents_among_the_reactants_move_over_the_arrow():
    mapped = understood("CC(=O)Cl.NCc1ccccc1.CCN(CC)CC.ClCCl>>CC(=O)NCc1ccccc1")
    assert str(mapped) == "CC(=O)Cl.NCc1ccccc1>CCN(CC)CC.ClCCl>CC(=O)NCc1ccccc1"


def test_a_valid_map_is_kept_even_where_ours_would_differ():
    # The user says that the ester's O comes from the acid.
    given = understood("[CH3:1][C:2](=[O:3])[OH:40].O[CH2:5][CH3:6]>>[CH3:1][C:2](=[O:3])[O:40][CH2:5][CH3:6]")
    assert not given.notes
    assert given.alignment.contributions() == [4, 2]
    assert understood("CC(=O)O.OCC>>CC(=O)OCC").alignment.contributions() == [3, 3]


@pytest.mark.parametrize(
    "text",
    [
        "Cl[C:1](C)=O.[NH2:2]C>>C[C:1](=O)[NH:2]C",
        "[CH3:1][C:1](=[O:2])Cl.[NH2:3][CH3:4]>>[CH3:1][C:1](=[O:2])[NH:3][CH3:4]",
        "[CH3:1][C:5](=[O:3])Cl.[NH2:2][CH3:4]>>[CH3:1][C:5](=[O:2])[NH:3][CH3:4]",
    ],
)
def test_a_faulty_map_is_redone_with_a_note(text):
    mapped = understood(text)
    assert "mapped afresh" in mapped.notes[0]
    assert mapped.alignment.sources == understood("CC(=O)Cl.CN>>CNC(C)=O").alignment.sources


def test_a_peptide_too_long_for_the_network_is_mapped_and_drawn_around_its_centre():
    chain = "N[C@@H](Cc1ccccc1)C(=O)" * 30 + "O"
    alignment = understood(f"CC(=O)Cl.{chain}>>CC(=O){chain}").alignment
    assert change_in_words(alignment) == "C-Cl broken, C-N formed"
    drawn = {i for molecule in layout_of(alignment).atoms for i in molecule}
    assert alignment.centre <= drawn
    assert len(drawn) < 100


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("OCc1ccccc1>>c1ccccc1CO", "same"),
        ("Cc1ccccc1O.[2H]O[2H]>>Cc1cccc([2H])c1O", "isotopes"),
        ("CCN>>CCN.Cl", "same"),
        ("O>>CC", "traced"),
        ("CCO>>c1ccccc1", "traced"),
        ("CCO>>c1ccc2ncccc2c1", "traced"),
        ("CC(C)Cc1ccc(C(C)C(=O)O)cc1>>Cn1cnc2c1c(=O)n(C)c(=O)n2C", "traced"),
        ("Cn1cnc2c1c(=O)n(C)c(=O)n2C>>CC(=O)Oc1ccccc1C(=O)O", "traced"),
    ],
)
def test_sides_that_are_the_same_or_unrelated_are_refused(text, words):
    with pytest.raises(ReactionError, match=words):
        understood(text)


@pytest.mark.parametrize(
    "reaction",
    [
        "C=CC=C.C=CC(=O)OC>>COC(=O)C1CC=CCC1",
        "C=CC(C)=C.C=CC(C)=O>>CC(=O)C1CC=C(C)CC1",
        "C1=CCCC=C1.C=CC#N>>N#CC1CC2C=CC1CC2",
        "C=CC=C.COC(=O)C#CC(=O)OC>>COC(=O)C1=C(C(=O)OC)CC=CC1",
        "C=C/C=C/CCC/C=C/C(=O)OC>>COC(=O)[C@@H]1CC=C[C@@H]2CCC[C@H]12",
        "C=C(C)C(C)=C.CCOC(=O)C=O>>CCOC(=O)C1CC(C)=C(C)CO1",
    ],
)
def test_a_diels_alder_forms_two_bonds_and_moves_the_double_bonds(reaction):
    changes = understood(respelled(reaction, 2)).alignment.bond_changes
    assert sorted(change.after - change.before for change in changes) == [-1, -1, -1, 1, 1, 1]
    assert (sum(not change.before for change in changes), all(change.after for change in changes)) == (2, True)


def test_in_a_fischer_indole_synthesis_the_carbonyl_carbon_takes_the_nitrogen():
    alignment = understood("NNc1ccccc1.O=C1CCCCC1>>c1ccc2c3c([nH]c2c1)CCCC3").alignment
    oxygen = next(i for i, atom in enumerate(alignment.atoms) if atom.element == 8)
    (carbon,) = alignment.bonds[oxygen]
    assert 7 in [alignment.atoms[i].element for i in alignment.bonds[alignment.partner[carbon]]]
