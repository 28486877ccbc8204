"""A first screen for a reaction with no results yet, spread over what the suggestions use."""

import math
from collections import Counter, defaultdict
from itertools import combinations, product
from pathlib import Path

from ralign.chem.hazards import flags_of
from ralign.chem.parser import read_reaction
from ralign.chem.reagents import Substance
from ralign.chem.tables import Table
from ralign.chem.understanding import MappedReaction, understand
from ralign.errors import ConstraintError
from ralign.predict.advice import MAX_TOP
from ralign.predict.conditions import advisor
from ralign.predict.constraints import Constraints
from ralign.predict.plate_layout import Plate, well_names

SIZES = {24: (8, 4, 4), 96: (14, 7, 6)}
"""For each plate, how many catalyst systems, bases and solvents it draws on."""

Level = tuple[Substance, ...]

_REPEAT_COST, _PAIR_COST = 2.5, 1.5
_MINORITY = 0.25


def first_plate(
    reaction: str | Path | MappedReaction,
    wells: int = 24,
    *,
    constraints: Constraints | None = None,
    device: str | None = None,
) -> Plate:
    """A row a well, with an empty yield column. Well A1 is the first suggestion, unless that has a hazard flag."""
    if wells not in SIZES:
        raise ConstraintError(f"A first plate has {' or '.join(map(str, SIZES))} wells.")
    mapped = reaction if isinstance(reaction, MappedReaction) else understand(read_reaction(reaction))
    answer = advisor(device=device).answer(mapped, MAX_TOP, constraints or Constraints.of(), precedents=0)
    recipes = [_levels([component.substance for component in each.components]) for each in answer.suggestions]
    # By rank, not probability, since green solvents and the lab's own results act on the order.
    weights = [defaultdict[Level, float](float) for _ in range(3)]
    for rank, recipe in enumerate(recipes, 1):
        for factor, level in zip(weights, recipe, strict=True):
            factor[level] += 1 / rank
    # Where few recipes go without a base, or with an acid in place of a coupling agent, the record was poor.
    for factor in weights:
        by_lead = Counter[str]()
        for level, weight in factor.items():
            by_lead[_lead(level)] += round(1000 * weight)
        for level in [each for each in factor if by_lead[_lead(each)] < _MINORITY * max(by_lead.values())]:
            del factor[level]
    for spare in range(0, MAX_TOP, 2):
        levels = [
            sorted(f, key=f.__getitem__, reverse=True)[: most + spare]
            for f, most in zip(weights, SIZES[wells], strict=True)
        ]
        options = [each for each in product(*levels) if _is_safe(each, mapped)]
        if len(options) >= 3 * wells:
            break
    if not options:
        raise ConstraintError("Every recipe under these constraints has a hazard flag. Allow other substances.")
    chosen = _spread(
        options,
        [sum(math.log(f[level]) for f, level in zip(weights, each, strict=True)) / 2 for each in options],
        wells,
        recipes[0],
    )
    has_catalyst = any(part.role == "catalyst" for level in levels[0] for part in level)
    text = f"{'.'.join(mapped.reactants)}>>{mapped.alignment.product.smiles}"
    rows = [
        [name, text, *("; ".join(part.name for part in level) or "none" for level in each), ""]
        for name, each in zip(well_names(len(chosen)), chosen, strict=True)
    ]
    header = ["well", "reaction", "catalyst" if has_catalyst else "reagent", "base", "solvent", "yield"]
    short = (f"The suggestions combine to only {len(rows)} different wells.",) if len(rows) < wells else ()
    return Plate(Table(header, rows), (*short, *([answer.warning] if answer.warning else [])))


def _levels(substances: list[Substance]) -> tuple[Level, ...]:
    """What does the chemistry, the base, and the solvent."""
    kinds = [{"base": 1, "solvent": 2}.get(each.role, 0) for each in substances]
    return tuple(tuple(each for each, own in zip(substances, kinds, strict=True) if own == kind) for kind in range(3))


def _lead(level: Level) -> str:
    return next((part.role for part in level if "additive" not in part.tags), "")


def _is_safe(option: tuple[Level, ...], reaction: MappedReaction) -> bool:
    """A new pairing must not add a hazard that none of its parts has alone, such as NaH in DMF."""

    def hazards(*levels: Level) -> set[str]:
        flags = flags_of([part for level in levels for part in level], reaction.alignment)
        return {flag.message for flag in flags if flag.kind == "hazard"}

    return any(option) and hazards(*option) <= set().union(*map(hazards, option))


def _spread(
    options: list[tuple[Level, ...]], merits: list[float], wells: int, first: tuple[Level, ...]
) -> list[tuple[Level, ...]]:
    """Greedy: the likeliest option, less a cost for each level and each pair of levels that the plate has already."""
    used, left, chosen = Counter[object](), dict(zip(options, merits, strict=True)), list[tuple[Level, ...]]()

    def parts(option: tuple[Level, ...]) -> dict[object, float]:
        singles = list(enumerate(option))
        return dict.fromkeys(singles, _REPEAT_COST) | dict.fromkeys(combinations(singles, 2), _PAIR_COST)

    costs = {option: parts(option) for option in options}
    while left and len(chosen) < wells:
        best = max(
            left, key=lambda each: left[each] - sum(c * math.log1p(used[part]) for part, c in costs[each].items())
        )
        chosen.append(first if first in left else best)
        used.update(list(costs[chosen[-1]]))
        del left[chosen[-1]]
    return chosen
