"""Well-known hazards of a set of reagents, and groups that it may attack. The rules are model-labelled."""

from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

from rdkit import Chem

from ralign.chem.alignment import Alignment
from ralign.chem.assets import asset_rows, listed
from ralign.chem.classes import select
from ralign.chem.graph import mol_of
from ralign.chem.reaction import NO_SOURCE
from ralign.chem.reagents import Substance, in_reading_order, library

DISCLAIMER = "Flags come from a short, model-labelled list. No flag does not mean safe: read the safety data sheets."


@dataclass(frozen=True)
class Flag:
    kind: Literal["hazard", "selectivity"]
    message: str


class _Rule(NamedTuple):
    reagents: frozenset[Substance]
    others: frozenset[Substance]
    group: Chem.Mol | None
    message: str


def flags_of(components: Collection[Substance], alignment: Alignment) -> tuple[Flag, ...]:
    # Sodium azide is as dangerous in DCM when it is drawn as a reactant.
    present = {*components, *filter(None, map(library().substance_of, alignment.reactants.molecules))}
    flags = []
    for rule in _rules():
        reagents = rule.reagents.intersection(present if rule.group is None else components)
        others = rule.others & present
        if reagents and (others or not rule.others) and (rule.group is None or _survives(rule.group, alignment)):
            names = {"reagent": in_reading_order(reagents)[0].name}
            names["other"] = in_reading_order(others)[0].name if others else ""
            flags.append(Flag("hazard" if rule.group is None else "selectivity", rule.message.format(**names)))
    return tuple(flags)


def _survives(group: Chem.Mol, alignment: Alignment) -> bool:
    """Whether the product holds this group where the reaction is meant to leave it alone."""
    start = alignment.product_start
    return any(
        all(start + i not in alignment.changed and alignment.sources[i] != NO_SOURCE for i in match)
        for match in mol_of(alignment.product.smiles).GetSubstructMatches(group)
    )


@cache
def _rules() -> list[_Rule]:
    return [
        _Rule(
            select(listed(row["reagents"])),
            select(listed(row["with"])),
            Chem.MolFromSmarts(row["substrate_smarts"]) if row["substrate_smarts"] else None,
            row["message"],
        )
        for row in asset_rows("hazards.tsv")
    ]
