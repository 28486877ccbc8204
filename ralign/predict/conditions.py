"""Suggested conditions. One path serves one reaction and a table of them."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np
import torch
from numpy.typing import NDArray

from ralign.chem.classes import select
from ralign.chem.hazards import flags_of
from ralign.chem.ions import loose_ions
from ralign.chem.molecule import shortened
from ralign.chem.parser import read_reaction
from ralign.chem.reagents import Substance, in_reading_order, library
from ralign.chem.understanding import MappedReaction, understand
from ralign.errors import ConstraintError, RAlignError
from ralign.nn.completeness import Completeness
from ralign.nn.conditions import MAX_SUBSTANCES
from ralign.nn.device import choose_device
from ralign.nn.features import featurise
from ralign.nn.folder import CARD, ConditionsModel, load_model
from ralign.nn.ranking import BEAMS, Pool, Wishes, gather
from ralign.paths import PRETRAINED
from ralign.predict.answer import Answer, Component, Suggestion
from ralign.predict.constraints import Constraints, Stock
from ralign.predict.precedents import precedents_of, support_of, warning_of

MAX_TOP = 50

_PLAIN_TOP = 10
_METALS = ("palladium", "copper", "nickel", "platinum", "ruthenium", "rhodium")


def suggest_conditions(
    reaction: str | Path,
    top: int = 5,
    *,
    fix: str | Iterable[str] = (),
    ban: str | Iterable[str] = (),
    stock: str | Path | Stock | None = None,
    green: bool = False,
    precedents: int = 5,
    model: str | Path | None = None,
    device: str | None = None,
) -> Answer:
    """Rank conditions for reaction SMILES or an `.rxn` file. Raises an `RAlignError` that says what to change."""
    mapped, constraints = understand(read_reaction(reaction)), Constraints.of(fix, ban, stock, green)
    return advisor(model, device).answer(mapped, top, constraints, precedents)


def advisor(model: str | Path | None = None, device: str | None = None) -> "Advisor":
    """The advisor for a model folder, by default the shipped one. It is loaded once, and again if it changes."""
    folder = Path(model).resolve() if model else PRETRAINED / "conditions"
    version = (folder / CARD).stat().st_mtime_ns if (folder / CARD).exists() else 0
    return _advisor(folder, choose_device(device), version)


@lru_cache(maxsize=2)
def _advisor(folder: Path, device: torch.device, version: int) -> "Advisor":
    return Advisor(load_model(folder, device))


class Advisor:
    def __init__(self, model: ConditionsModel) -> None:
        self.model = model
        self._completeness = Completeness(model.substances, model.precedents)
        catalysts = {substance for substance in model.substances if substance.role == "catalyst"}
        self._metals = {metal: [model.tokens[s] for s in select([metal]) & catalysts] for metal in _METALS}

    def answer(
        self, reaction: MappedReaction, top: int = 5, constraints: Constraints | None = None, precedents: int = 5
    ) -> Answer:
        (result,) = self.answers([reaction], top, constraints, precedents)
        if isinstance(result, RAlignError):
            raise result
        return result

    def answers(
        self,
        reactions: Sequence[MappedReaction],
        top: int = 5,
        constraints: Constraints | None = None,
        precedents: int = 5,
    ) -> list[Answer | ConstraintError]:
        """An answer for each reaction, or the reason why its constraints cannot be met."""
        if not 1 <= top <= MAX_TOP:
            raise ConstraintError(f"Ask for between 1 and {MAX_TOP} suggestions.")
        constraints = constraints or Constraints()
        penalties = constraints.penalties(self.model.substances)
        asked = [replace(constraints, fixed=constraints.fixed | _drawn_agents(reaction)) for reaction in reactions]
        wishes = [self._wishes(each.fixed, penalties, top) for each in asked]
        # A plain question for a few suggestions needs no second search.
        searches = [w if w.required or penalties.any() or top > _PLAIN_TOP else None for w in wishes]
        pools = gather(self.model, featurise([reaction.alignment for reaction in reactions]), searches)
        return [self._answer(*each, top, precedents) for each in zip(reactions, asked, wishes, pools, strict=True)]

    def _wishes(self, fixed: frozenset[Substance], penalties: NDArray[np.float64], top: int) -> Wishes:
        required = frozenset(self.model.tokens[substance] for substance in fixed if substance in self.model.tokens)
        penalties = penalties.copy()
        penalties[list(required)] = 0
        return Wishes(required, penalties, beams=max(4 * BEAMS, 4 * top))

    def _answer(
        self,
        reaction: MappedReaction,
        constraints: Constraints,
        wishes: Wishes,
        pool: Pool,
        top: int,
        precedents: int,
    ) -> Answer | ConstraintError:
        model, notes, fixed = self.model, list(reaction.notes), constraints.fixed
        if clash := in_reading_order(fixed & constraints.banned):
            return ConstraintError(f"{clash[0].name} is both fixed and banned. Remove one of the two.")
        probabilities = pool.probabilities(model.blend)
        penalties = np.array([wishes.penalty(tokens) for tokens in pool.candidates])
        allowed = np.isfinite(penalties)
        if not allowed.any():
            return ConstraintError(
                f"No recipe meets these constraints. Fix at most {MAX_SUBSTANCES} components, or allow more substances."
            )
        extra = in_reading_order(fixed - model.tokens.keys())
        offered, is_complete = self._completeness.offered(pool, allowed, extra)
        order = np.argsort(penalties - np.log(probabilities + 1e-300), kind="stable")
        chosen = order[offered[order]][:top]

        tokens = sorted({token for i in chosen for token in pool.candidates[i]})
        metals = [metal for metal, members in self._metals.items() if set(members).intersection(tokens)]
        usage = pool.usage(model.blend, probabilities, [[t] for t in tokens] + [self._metals[m] for m in metals])
        chance = {model.substances[token]: each for token, each in zip(tokens, usage, strict=False)}
        suggestions = []
        for i in chosen:
            substances = in_reading_order([*(model.substances[token] for token in pool.candidates[i]), *extra])
            suggestions.append(
                Suggestion(
                    tuple(Component(each, None if each in fixed else chance[each]) for each in substances),
                    float(probabilities[i]),
                    _approach(substances),
                    support_of(model, pool.neighbours, pool.candidates[i]),
                    flags_of(substances, reaction.alignment),
                )
            )
        if constraints.stock:
            notes.append(str(constraints.stock))
        if fixed:
            notes.append(f"Fixed in every suggestion: {', '.join(each.name for each in in_reading_order(fixed))}.")
        if extra:
            notes.append(f"The model does not know {', '.join(each.name for each in extra)}, and ranks without it.")
        if not is_complete:
            notes.append("No complete recipe was found: these lack a part that precedents nearly always have.")
        return Answer(
            reaction,
            tuple(suggestions),
            precedents_of(model, pool.neighbours, precedents),
            dict(zip(metals, usage[len(tokens) :], strict=True)),
            warning_of(model.card, pool.neighbours),
            tuple(notes),
        )


def _drawn_agents(reaction: MappedReaction) -> frozenset[Substance]:
    reading = library().read(reaction.agents)
    if not reading.unknown:
        return reading.substances
    # Keep an unknown molecule whole, as it was drawn, and read the rest without it.
    unknown = [smiles for smiles in reaction.agents if not reading.unknown.isdisjoint(loose_ions(smiles))]
    rest = library().read(smiles for smiles in reaction.agents if smiles not in unknown)
    strangers = {Substance(shortened(smiles), smiles, "other reagent") for smiles in [*unknown, *rest.unknown]}
    return rest.substances | strangers


def _approach(substances: Sequence[Substance]) -> str:
    """Named after the components that do the chemistry."""
    for roles in (("catalyst", "coupling agent", "oxidant", "reductant"), ("other reagent",), ("acid",), ("base",)):
        if names := [each.name for each in substances if each.role in roles and "additive" not in each.tags]:
            return " + ".join(names)
    return " + ".join(each.name for each in substances if each.role != "solvent") or "No reagent"
