"""Named groups of library substances, such as palladium or chlorinated solvents, and solvent ranks."""

from collections.abc import Iterable
from functools import cache

from rdkit import Chem

from ralign.chem.assets import asset_rows, listed
from ralign.chem.graph import mol_of
from ralign.chem.reagents import Substance, library, name_key

SOLVENT_RANKS = ("recommended", "problematic", "hazardous", "highly hazardous")

_SYMBOLS = {"pd": "palladium", "pt": "platinum", "ni": "nickel", "ru": "ruthenium", "rh": "rhodium"}


def class_names() -> list[str]:
    return [row["class"] for row in _classes().values()]


def select(terms: Iterable[str]) -> frozenset[Substance]:
    """Every substance that these names, SMILES or classes stand for."""
    found: set[Substance] = set()
    for term in terms:
        key = name_key(term)
        key = _SYMBOLS.get(key, key)
        key = next((each for each in (key, f"{key}s", f"{key}solvents") if each in _classes()), "")
        found.update(_members(key) if key else library().resolve(term))
    return frozenset(found)


def solvent_rank(substance: Substance) -> str | None:
    """Its rank in the CHEM21 solvent guide (Prat et al. 2016), if the guide has it."""
    return _ranks().get(substance.name)


@cache
def _classes() -> dict[str, dict[str, str]]:
    return {name_key(row["class"]): row for row in asset_rows("classes.tsv")}


@cache
def _members(key: str) -> frozenset[Substance]:
    row = _classes()[key]
    if row["names"]:
        return frozenset(map(library().named, listed(row["names"])))
    pattern = Chem.MolFromSmarts(row["smarts"])
    return frozenset(
        substance
        for substance in library().substances
        if row["role"] in ("", substance.role) and mol_of(substance.smiles).HasSubstructMatch(pattern)
    )


@cache
def _ranks() -> dict[str, str]:
    return {name: row["rank"] for row in asset_rows("solvent_ranks.tsv") for name in listed(row["names"])}
