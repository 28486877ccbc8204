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
    recipe = frozenset(components)
    present = recipe.union(filter(None, map(library().substance_of, alignment.reactants.molecules)))
    flags = []
    for rule in _rules():
        reagents = rule.reagents & (present if rule.group is None else recipe)
        if not reagents:
            continue
        others = rule.others & present
        if (others or not rule.others) and (rule.group is None or _survives(rule.group, alignment)):
            names = {"reagent": in_reading_order(reagents)[0].name}
            names["other"] = in_reading_order(others)[0].name if others else ""
            flags.append(Flag("hazard" if rule.group is None else "selectivity", rule.message.format(**names)))
    return tuple(flags)


def exclusions_for(alignment: Alignment) -> list[tuple[frozenset[Substance], ...]]:
    """Side reactions that are all but certain: a recipe must not hold a member of each set of one of these.

    Precedents can hide them, since close ones lack the halide, or list the quench.
    """
    found: list[tuple[frozenset[Substance], ...]] = []
    for rule, must_survive in _exclusions():
        if _survives(rule.group, alignment) if must_survive else _reacts(rule.group, alignment):
            found.append((rule.reagents, rule.others) if rule.others else (rule.reagents,))
    return found


def is_excluded(recipe: Collection[Substance], exclusions: list[tuple[frozenset[Substance], ...]]) -> bool:
    return any(all(not part.isdisjoint(recipe) for part in exclusion) for exclusion in exclusions)


def _reacts(group: Chem.Mol, alignment: Alignment) -> bool:
    """Whether a reactant has this group, with its first atom among those that change."""
    first = 0
    for mol in map(mol_of, alignment.reactants.molecules):
        if any(first + match[0] in alignment.changed for match in mol.GetSubstructMatches(group)):
            return True
        first += mol.GetNumAtoms()
    return False


def _survives(group: Chem.Mol, alignment: Alignment) -> bool:
    """Whether the product holds this group where the reaction is meant to leave it alone."""
    start = alignment.product_start
    return any(
        all(start + i not in alignment.changed and alignment.sources[i] != NO_SOURCE for i in match)
        for match in mol_of(alignment.product.smiles).GetSubstructMatches(group)
    )


@cache
def _rules() -> list[_Rule]:
    return [_rule(row, row["substrate_smarts"], row["message"]) for row in asset_rows("hazards.tsv")]


@cache
def _exclusions() -> list[tuple[_Rule, bool]]:
    return [
        (_rule(row, row["smarts"], row["reason"]), row["group"] == "survives") for row in asset_rows("exclusions.tsv")
    ]


def _rule(row: dict[str, str], smarts: str, message: str) -> _Rule:
    reagents, others = (select(listed(row[column])) for column in ("reagents", "with"))
    return _Rule(reagents, others, Chem.MolFromSmarts(smarts) if smarts else None, message)
