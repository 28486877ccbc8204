"""The yield of one reaction: from a plate model inside its domain, and from the general model otherwise."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import asdict, dataclass, replace
from functools import partial
from itertools import chain
from pathlib import Path
from typing import Any

from ralign.chem.agents import agent_name, as_category, read_agents
from ralign.chem.measurements import number_title
from ralign.chem.parser import read_reaction
from ralign.chem.plate import number_named, well_of
from ralign.chem.understanding import MappedReaction, understand
from ralign.chem.well import Well
from ralign.errors import ConstraintError, ModelError
from ralign.nn.domain import outside_domain
from ralign.nn.estimator import Estimator
from ralign.nn.fingerprints import fingerprints_of
from ralign.nn.wells import Wells
from ralign.predict.conditions import advisor
from ralign.predict.constraints import Constraints
from ralign.predict.estimate import GENERAL_CAVEAT, Estimate
from ralign.predict.models import GENERAL, estimates, estimator, general_well, screens_for, shipped
from ralign.predict.precedents import precedents_of
from ralign.predict.screen import MeasuredWell, completed, nearest_wells, open_roles

Reagents = str | Iterable[str] | Mapping[str, str]
"""Names or SMILES, which may be keyed by role. There "none" leaves the role empty."""

Agents = Mapping[str, tuple[str, ...]]
"""SMILES by role. What is keyed by anything else gets its role from the model."""

_PRECEDENTS = 6


@dataclass(frozen=True)
class YieldAnswer:
    reaction: MappedReaction
    well: Well
    model: Estimator
    estimate: Estimate
    warnings: tuple[str, ...]
    """Why the reaction is outside the domain of the model that was used."""
    notes: tuple[str, ...]
    general: Estimate | None = None
    """Given beside a chosen model that is outside its domain."""

    @property
    def in_domain(self) -> bool:
        return not self.warnings

    @property
    def is_general(self) -> bool:
        return self.model.measured is None

    @property
    def conditions(self) -> dict[str, str]:
        """Names by role, and the numbers that the model reads."""
        names = {role: agent_name(agents) for role, agents in self.well.agents.items()}
        spans = self.model.card.layout.numbers
        return names | {
            number_title(name): f"{self.well.numbers.get(name, span.mean):.3g}" for name, span in spans.items()
        }

    def nearest(self) -> list[MeasuredWell]:
        """Measured wells or, for a general model, patent reactions with a yield."""
        if not self.is_general:
            return nearest_wells(self.model, self.well)
        patents = advisor(device=str(self.model.device)).model
        (near,) = patents.precedents.search(fingerprints_of(Wells.of([self.well]).graphs))
        found = precedents_of(patents, near, _PRECEDENTS, needs_yield=True)
        return [MeasuredWell(each.reaction, each.names, each.yield_percent or 0, False) for each in found]

    def to_dict(self) -> dict[str, Any]:
        """As `ralign yield --json` prints it."""
        return {
            "reaction": str(self.reaction),
            **self.estimate.to_dict(),
            "model": self.model.card.title,
            "in_domain": self.in_domain,
            "conditions": self.conditions,
            "warnings": list(self.warnings),
            "notes": list(self.notes),
            "general": self.general and self.general.to_dict(),
            "nearest": [asdict(each) | {"value": round(each.value)} for each in self.nearest()],
        }


def predict_yield(
    reaction: str | Path | MappedReaction,
    reagents: Reagents = (),
    numbers: Mapping[str, float] | None = None,
    *,
    constraints: Constraints | None = None,
    model: str | Path | None = None,
    device: str | None = None,
) -> YieldAnswer:
    """Without `model`, the reaction's centre picks one.

    Reagents that are not given are chosen, under the `constraints`, and a note says so.
    """
    mapped = reaction if isinstance(reaction, MappedReaction) else understand(read_reaction(reaction))
    numbers, constraints = numbers or {}, constraints or Constraints.of()
    if not all(map(math.isfinite, numbers.values())):
        raise ConstraintError("Give the temperature, time and concentration as plain numbers.")
    chosen = None if model is None else estimator(model, device)
    texts = (
        reagents
        if isinstance(reagents, Mapping)
        else dict(enumerate([reagents] if isinstance(reagents, str) else reagents))
    )
    agents = {str(role).casefold(): _agents(text, chosen) for role, text in texts.items()}
    general = partial(_general_answer, reaction=mapped, agents=agents, constraints=constraints)
    plate = partial(_plate_answer, reaction=mapped, agents=agents, numbers=numbers, constraints=constraints)
    if chosen is not None:
        if chosen.card.task != "yield":
            raise ModelError(f"{model} holds a {chosen.card.task} model. Use `ralign predict` with it.")
        if chosen.measured is None:
            return general(chosen)
        answer = plate(chosen)
        return answer if answer.in_domain else replace(answer, general=general(shipped(GENERAL, device)).estimate)
    notes = []
    for name in screens_for(mapped.alignment):
        answer = plate(shipped(name, device))
        if answer.in_domain:
            return answer
        notes.append(f"{' '.join(answer.warnings)} So the general estimate is shown.")
    if numbers:
        notes.append(f"The general model does not read {' or '.join(map(number_title, numbers))}.")
    answer = general(shipped(GENERAL, device))
    return replace(answer, notes=(*notes, *answer.notes))


def _agents(text: str, model: Estimator | None) -> tuple[str, ...]:
    """A lab's model knows its own names for reagents."""
    if model is None:
        return read_agents(text)
    layout = model.card.layout
    known = {agent_name(cell): cell for options in layout.roles.values() for cell in options}
    cell = known.get(text) or known.get(agent_name(as_category(text)))
    return tuple(cell.split()) if cell else read_agents(layout.structures.get(text.strip(), text))


def domain_warnings(model: Estimator, reasons: list[str]) -> tuple[str, ...]:
    card = model.card
    covers = card.covers or f"the {card.data['trained on']:,} rows that it was trained on"
    return (f"The model “{card.title}” covers {covers}.", *dict.fromkeys(reasons)) if reasons else ()


def _plate_answer(
    model: Estimator,
    reaction: MappedReaction,
    agents: Agents,
    numbers: Mapping[str, float],
    constraints: Constraints,
) -> YieldAnswer:
    card, layout = model.card, model.card.layout
    named = {number_named(name, layout.numbers): float(value) for name, value in numbers.items()}
    known = {role: members for role, members in agents.items() if role in layout.roles}
    loose = [smiles for role, members in agents.items() if role not in known for smiles in members]
    given = well_of(reaction, known, loose + [each.smiles for each in constraints.fixed], named, layout.roles)
    well = completed(model, given, constraints)
    wells, notes = Wells.of([well]), [*reaction.notes, *card.limits]
    if chosen := [role for role in open_roles(model, given) if len(card.layout.roles[role]) > 1]:
        notes.insert(0, f"Not given, and so chosen as the model's best: {', '.join(chosen)}.")
    if unread := [name for name in well.numbers if name not in card.layout.numbers]:
        notes.append(f"This model does not read {' or '.join(unread)}.")
    warnings = domain_warnings(model, outside_domain(model, wells)[0])
    return YieldAnswer(reaction, well, model, estimates(model, wells)[0], warnings, tuple(notes))


def _general_answer(
    model: Estimator, reaction: MappedReaction, agents: Agents, constraints: Constraints
) -> YieldAnswer:
    listed, notes = [*chain(*agents.values()), *read_agents(".".join(reaction.agents))], []
    if listed:
        listed += [each.smiles for each in constraints.fixed]
    else:
        (first,) = advisor(device=str(model.device)).answer(reaction, 1, constraints, precedents=0).suggestions
        listed = [component.smiles for component in first.components]
        notes = ["No reagents were given, so this is for the first suggested recipe."]
    well = general_well(reaction.alignment, sorted(set(listed)))
    wells = Wells.of([well])
    warnings = tuple(outside_domain(model, wells)[0])
    return YieldAnswer(
        reaction, well, model, estimates(model, wells)[0], warnings, (*notes, *reaction.notes, GENERAL_CAVEAT)
    )
