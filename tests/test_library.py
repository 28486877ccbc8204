import re
from collections import Counter

import pytest
from rdkit import Chem

from ralign.chem.assets import asset_rows, listed
from ralign.chem.classes import class_names, select
from ralign.chem.hazards import flags_of
from ralign.chem.labels import label_of
from ralign.chem.reagents import ROLES, library
from ralign.chem.traits import traits_of
from ralign.train.examples import without_donors
from tests.helpers import ACYLATION, EXAMPLES, understood

PPH3 = "c1ccc(P(c2ccccc2)c2ccccc2)cc1"


def names(substances):
    return {substance.name for substance in substances}


def test_every_structure_is_neutral_and_matches_its_formula():
    assert len(library().substances) >= 600
    for substance in library().substances:
        stated = Counter()
        for element, count in re.findall(r"([A-Z][a-z]?)(\d*)", substance.formula):
            stated[element] += int(count or 1)
        mol = Chem.AddHs(Chem.MolFromSmiles(substance.smiles))
        assert Counter(atom.GetSymbol() for atom in mol.GetAtoms()) == stated, substance.name
        assert Chem.GetFormalCharge(mol) == 0, substance.name
        assert substance.role in ROLES
        assert substance.full_name


def test_every_name_and_spelling_leads_back_to_its_own_substance():
    for substance in library().substances:
        for name in (substance.name, substance.full_name, *substance.aliases):
            assert library().named(name) is substance, name
        for smiles in (substance.smiles, *substance.spellings):
            assert names(library().read(smiles.split(".")).substances) == {substance.name}, smiles


def test_every_class_has_members_and_every_rule_names_real_ones():
    assert all(select([name]) for name in class_names())
    assert all(select(listed(row["names"])) for row in asset_rows("solvent_ranks.tsv"))
    assert {"DCM", "CHCl3"} <= names(select(["Chlorinated"]))
    assert "HCl" not in names(select(["chlorinated solvents"]))


@pytest.mark.parametrize(
    ("fragments", "expected"),
    [
        ("[K+].[K+].O=C([O-])[O-].[Na+].[OH-]", {"K2CO3", "NaOH"}),
        ("[Li+].[Al+3].[H-].[H-].[H-].[H-]", {"LiAlH4"}),
        (f"[Pd].{PPH3}.{PPH3}.{PPH3}.{PPH3}", {"Pd(PPh3)4"}),
        (f"[Pd+2].CC(=O)[O-].CC(=O)[O-].{PPH3}.[K+].CC(=O)[O-]", {"Pd(OAc)2", "PPh3", "KOAc"}),
        ("[Pd].C.[HH]", {"Pd/C", "H2"}),
        ("[Na+].CN(C)C=O", {"DMF"}),
        ("[H-].[Na+].[Cl-].[NH4+]", {"NaH", "NH4Cl"}),
    ],
)
def test_loose_ions_become_substances(fragments, expected):
    assert names(library().read(fragments.split(".")).substances) == expected


@pytest.mark.parametrize(
    ("reaction", "recorded", "expected"),
    [
        (EXAMPLES["Ester hydrolysis"], "LiOH THF HCl EtOAc MgSO4", "LiOH THF water"),
        (EXAMPLES["Boc removal"], "HCl dioxane NaOH", "HCl dioxane"),
        (EXAMPLES["Boc removal"], "TFA DCM NaHCO3", "TFA DCM"),
        (EXAMPLES["Nitro reduction"], "Pd/C EtOAc N2", "Pd/C H2 EtOAc"),
        (EXAMPLES["Nitro reduction"], "Fe NH4Cl EtOH water", "Fe NH4Cl EtOH water"),
        (EXAMPLES["Suzuki coupling"], "Pd(dppf)Cl2 DCM K2CO3 dioxane water", "Pd(dppf)Cl2 K2CO3 dioxane water"),
        (EXAMPLES["Suzuki coupling"], "Pd/C Na2CO3 EtOH", "Pd/C Na2CO3 EtOH"),
        (EXAMPLES["Amide coupling"], "EDC HCl HOBt DMF water NaCl", "EDC HOBt DMF"),
        ("Oc1ccccc1.CCBr>>CCOc1ccccc1", "NaH DMF water NH4Cl hexane", "NaH DMF"),
        (ACYLATION, "NaHCO3 EtOAc water", "NaHCO3 EtOAc water"),
    ],
)
def test_work_up_is_dropped_and_reagents_are_kept(reaction, recorded, expected):
    agents = ".".join(library().named(name).smiles for name in recorded.split())
    assert names(label_of(agents, traits_of(understood(reaction).alignment))) == set(expected.split())


def test_an_agent_outside_the_library_gives_no_label():
    assert label_of("CCO.c1ccc2cc3ccccc3cc2c1", 0) is None


def test_a_training_copy_is_mapped_as_a_users_drawing_would_be():
    copy, moved = without_donors(understood("CO.O=C(O)c1ccccc1>>COC(=O)c1ccccc1").alignment)
    assert moved == ["CO"]
    assert copy.sources == understood("O=C(O)c1ccccc1>>COC(=O)c1ccccc1").alignment.sources
    assert without_donors(understood(EXAMPLES["Suzuki coupling"]).alignment) is None


@pytest.mark.parametrize(
    ("reaction", "reagents", "words"),
    [
        (ACYLATION, "NaH DMF", "runaway"),
        ("[N-]=[N+]=[N-].BrCc1ccccc1>>[N-]=[N+]=NCc1ccccc1", "DCM", "explosive polyazido"),
        (EXAMPLES["Nitro reduction, aryl bromide"], "Pd/C H2", "aryl halide"),
        (EXAMPLES["Nitro reduction"], "LiAlH4", "ester"),
        (EXAMPLES["Alcohol oxidation"], "TFA", "Boc"),
    ],
)
def test_hazards_and_side_reactions_are_flagged(reaction, reagents, words):
    assert any(words in flag.message for flag in flags_of(select(reagents.split()), understood(reaction).alignment))


@pytest.mark.parametrize(
    ("reaction", "reagents"), [("Boc removal", "TFA DCM"), ("Ester hydrolysis", "LiOH"), ("Nitro reduction", "Fe")]
)
def test_the_group_that_is_meant_to_react_is_not_flagged(reaction, reagents):
    assert not flags_of(select(reagents.split()), understood(EXAMPLES[reaction]).alignment)
