"""What a reaction changes, in words, and its name if it is a common kind. The names are model-labelled."""

from collections import Counter
from functools import cache
from typing import NamedTuple

from rdkit import Chem

from ralign.chem.alignment import Alignment
from ralign.chem.assets import asset_rows
from ralign.chem.graph import AROMATIC, mol_of, symbol_of

_SIGNS = {1: "-", 2: "=", 3: "#"}


class _Type(NamedTuple):
    name: str
    before: list[Chem.Mol]
    """Each must match the reactants, with its first atom among the changed ones; likewise `after` the product."""
    after: list[Chem.Mol]
    bonds: set[str]
    """Required changes: +C-N formed, -C-Br broken, ~C=O changed in order."""
    other_bonds: set[str]
    """Changes that may come with them. Any further change makes it another kind of step."""


def change_in_words(alignment: Alignment) -> str:
    """For example: C-B and C-Br broken, C-C formed."""
    phrases: dict[str, Counter[str]] = {"broken": Counter(), "formed": Counter()}
    reordered: Counter[str] = Counter()
    for i, j, before, after in alignment.bond_changes:
        if not (before and after):
            phrases["formed" if after else "broken"][_bond(alignment, i, j, before or after)] += 1
        elif AROMATIC in (before, after):
            reordered["a ring loses aromaticity" if before == AROMATIC else "an aromatic ring forms"] = 1
        else:
            reordered[f"{_bond(alignment, i, j, before)} becomes {_bond(alignment, i, j, after)}"] += 1
    parts = [f"{_joined(bonds)} {verb}" for verb, bonds in phrases.items() if bonds]
    parts += [_joined(reordered)] if reordered else []
    parts += ["configuration inverted"] if alignment.inverted else []
    return ", ".join(parts).replace("#", "≡") or "only hydrogens, charges or stereochemistry change"


def reaction_type(alignment: Alignment) -> str | None:
    bonds = {
        ("~" if before and after else "+" if after else "-") + _bond(alignment, i, j, before or after)
        for i, j, before, after in alignment.bond_changes
    }
    reactants, product = (mol_of(side.smiles) for side in (alignment.reactants, alignment.product))

    def starts_in_change(mol: Chem.Mol, offset: int, pattern: Chem.Mol) -> bool:
        return any(offset + match[0] in alignment.changed for match in mol.GetSubstructMatches(pattern, uniquify=False))

    for kind in _types():
        if (
            kind.bonds <= bonds <= kind.bonds | kind.other_bonds
            and all(starts_in_change(reactants, 0, pattern) for pattern in kind.before)
            and all(starts_in_change(product, alignment.product_start, pattern) for pattern in kind.after)
        ):
            return kind.name
    return None


def _bond(alignment: Alignment, i: int, j: int, order: int) -> str:
    symbols = (symbol_of(alignment.atoms[k].element) for k in (i, j))
    return _SIGNS.get(order, "-").join(sorted(symbols, key=lambda symbol: (symbol != "C", symbol)))


def _joined(counts: Counter[str]) -> str:
    *others, last = (item if count == 1 else f"{count} × {item}" for item, count in sorted(counts.items()))
    return f"{', '.join(others)} and {last}" if others else last


@cache
def _types() -> list[_Type]:
    return [
        _Type(
            row["name"],
            [Chem.MolFromSmarts(smarts) for smarts in row["before"].split()],
            [Chem.MolFromSmarts(smarts) for smarts in row["after"].split()],
            set(row["bonds"].split()),
            set(row["other_bonds"].replace("-C-X", "-C-F -C-Cl -C-Br -C-I -C-O").split()),
        )
        for row in asset_rows("reaction_types.tsv")
    ]
