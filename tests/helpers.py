import csv
import random
from itertools import product

from rdkit import Chem

from ralign.chem.assets import asset_rows
from ralign.chem.parser import parse_reaction
from ralign.chem.understanding import understand

ACYLATION = "CC(=O)Cl.NCc1ccccc1>>CC(=O)NCc1ccccc1"
SUZUKI = "Brc1cccnc1.OB(O)c1ccc(OC)cc1>>COc1ccc(-c2cccnc2)cc1"
EXAMPLES = {row["name"]: row["reaction"] for row in asset_rows("examples.tsv")}


def understood(text):
    return understand(parse_reaction(text))


def respelled(reaction, seed):
    """The same reaction with its molecules and atoms in another order, in Kekulé form for odd seeds."""
    chance = random.Random(seed)
    sides = []
    for side in reaction.split(">>"):
        molecules = []
        for smiles in side.split("."):
            mol = Chem.MolFromSmiles(smiles)
            mol = Chem.RenumberAtoms(mol, chance.sample(range(mol.GetNumAtoms()), mol.GetNumAtoms()))
            molecules.append(Chem.MolToSmiles(mol, canonical=False, kekuleSmiles=bool(seed % 2)))
        sides.append(".".join(chance.sample(molecules, len(molecules))))
    return ">>".join(sides)


def toy_rows():
    """Three kinds of reaction, each always run in one way, on sixteen substituents."""
    groups = ["C", "CC", "CCC", "CO", "CCO", "F", "N#C", "FC(F)(F)", "CC(C)", "CS", "CN(C)", "CCCC", "FC", "COC"]
    for number, r in enumerate([*groups, "CCCO", "CCS"]):
        split = {0: "val", 1: "test"}.get(number % 6, "train")
        yield f"{r}c1ccc(Br)cc1.OB(O)c1ccccc1>>{r}c1ccc(-c2ccccc2)cc1", "Pd(PPh3)4, K2CO3, dioxane", split, 80
        yield f"{r}c1ccc(N)cc1.CC(=O)O>>{r}c1ccc(NC(C)=O)cc1", "HATU, DIPEA, DMF", split, ""
        yield f"{r}c1ccccc1.O=C1CCC(=O)N1Br>>{r}c1ccc(Br)cc1", "CC#N", split, "55,4"


def amination(r):
    return f"{r}c1ccc(Br)cc1.C1COCCN1>>{r}c1ccc(N2CCOCC2)cc1"


def plate_rows():
    """A header and 96 wells. The ligand and the base set the yield; "Mix 7" has no structure."""
    yield ["Reaction", "Ligand", "Base", "Temperature", "Yield"]
    ligands, bases = {"XPhos": 90, "SPhos": 70, "PPh3": 10, "Mix 7": 40}, {"NaOt-Bu": 1, "Cs2CO3": 0.7, "Et3N": 0.1}
    noise = random.Random(0)
    for r, ligand, base, temperature in product(["C", "CC", "CO", "N#C"], ligands, bases, [80, 100]):
        value = max(ligands[ligand] * bases[base] + noise.gauss(0, 2), 0)
        yield [amination(r), ligand, base, temperature, f"{value:.0f}%"]


def save_rows(path, rows):
    with path.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows(rows)
    return path


def load_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
