"""The yield of one reaction: from a plate model inside its domain, and from the general model otherwise."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from ralign.chem.agents import agent_name, as_category, read_agents
from ralign.chem.measurements import number_title
from ralign.chem.parser import read_reaction
from ralign.chem.plate import numbers_for, well_of
from ralign.chem.understanding import MappedReaction, understand
from ralign.chem.well import Well
from ralign.errors import ConstraintError, ModelError, RAlignError
from ralign.nn.domain import outside_domain
from ralign.nn.estimator import Estimator
from ralign.nn.wells import Wells
from ralign.predict.answer import Answer
from ralign.predict.conditions import advisor
from ralign.predict.constraints import Constraints
from ralign.predict.estimate import GENERAL_CAVEAT
from ralign.predict.models import GENERAL, YIELD_SCREENS, estimates, estimator, general_well, screens_for, shipped
from ralign.predict.screen import completed, open_roles
from ralign.predict.yield_answer import YieldAnswer

Reagents = str | Iterable[str] | Mapping[str, str]
"""Names or SMILES, which may be keyed by role. There "none" leaves the role empty."""

Agents = Mapping[str, tuple[str, ...]]
"""SMILES by role. What is keyed by anything else gets its role from the model."""


class YieldQuestion(NamedTuple):
    reaction: MappedReaction
    agents: Agents
    numbers: Mapping[str, float]
    """Each in the unit that its name has."""

    @classmethod
    def of(
        cls, reaction: MappedReaction, reagents: Reagents, numbers: Mapping[str, float], model: Estimator | None
    ) -> "YieldQuestion":
        if not all(map(math.isfinite, numbers.values())):
            raise ConstraintError("Give the temperature, time and concentration as plain numbers.")
        listed = [reagents] if isinstance(reagents, str) else reagents
        texts = reagents.items() if isinstance(reagents, Mapping) else enumerate(listed)
        return cls(reaction, {str(role).casefold(): _agents(text, model) for role, text in texts}, numbers)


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
    chosen = None if model is None else estimator(model, device)
    (answer,) = predict_yields([YieldQuestion.of(mapped, reagents, numbers or {}, chosen)], constraints, chosen, device)
    if isinstance(answer, RAlignError):
        raise answer
    return answer


def predict_yields(
    questions: Sequence[YieldQuestion], constraints: Constraints | None, model: Estimator | None, device: str | None
) -> list[YieldAnswer | RAlignError]:
    """Each model is run once, on all the questions that are left for it."""
    constraints, general = constraints or Constraints.of(), shipped(GENERAL, device)
    if model is not None:
        if model.card.task != "yield":
            raise ModelError(f"“{model.card.title}” is a {model.card.task} model. Use `ralign predict` with it.")
        if model.measured is None:
            return _general_answers(model, questions, constraints)
        answers = _plate_answers(model, questions, constraints)
        outside = [row for row, answer in enumerate(answers) if not answer.in_domain]
        beside = _general_answers(general, [questions[row] for row in outside], constraints)
        for row, each in zip(outside, beside, strict=True):
            answers[row] = replace(answers[row], general=None if isinstance(each, RAlignError) else each.estimate)
        return list(answers)

    found: dict[int, YieldAnswer | RAlignError] = {}
    notes: dict[int, list[str]] = {row: [] for row in range(len(questions))}
    screens = [screens_for(question.reaction.alignment) for question in questions]
    for name in YIELD_SCREENS:
        if rows := [row for row in notes if row not in found and name in screens[row]]:
            answers = _plate_answers(shipped(name, device), [questions[row] for row in rows], constraints)
            for row, answer in zip(rows, answers, strict=True):
                if answer.in_domain:
                    found[row] = answer
                else:
                    notes[row].append(f"{' '.join(answer.warnings)} So the general estimate is shown.")
    rows = [row for row in notes if row not in found]
    for row, each in zip(rows, _general_answers(general, [questions[row] for row in rows], constraints), strict=True):
        if numbers := questions[row].numbers:
            notes[row].append(f"The general model does not read {' or '.join(map(number_title, numbers))}.")
        found[row] = each if isinstance(each, RAlignError) else replace(each, notes=(*notes[row], *each.notes))
    return [found[row] for row in notes]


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


def mean_notes(model: Estimator, unset: Iterable[str]) -> list[str]:
    spans = model.card.layout.numbers
    return [f"No {number_title(name)} was given, so this is for {spans[name].mean:.3g}." for name in unset]


def _plate_answers(model: Estimator, questions: Sequence[YieldQuestion], constraints: Constraints) -> list[YieldAnswer]:
    layout, drafts = model.card.layout, []
    for reaction, agents, numbers in questions:
        known = {role: members for role, members in agents.items() if role in layout.roles}
        loose = [smiles for role, members in agents.items() if role not in known for smiles in members]
        named = numbers_for(numbers, layout.numbers)
        given = well_of(reaction, known, loose + [each.smiles for each in constraints.fixed], named, layout.roles)
        notes = mean_notes(model, (name for name, span in layout.numbers.items() if span.spread and name not in named))
        if chosen := [role for role in open_roles(model, given) if len(layout.roles[role]) > 1]:
            notes.insert(0, f"Not given, and so chosen as the model's best: {', '.join(chosen)}.")
        notes += [*reaction.notes, *model.card.limits]
        if unread := [name for name in named if name not in layout.numbers]:
            notes.append(f"This model does not read {' or '.join(unread)}.")
        drafts.append((reaction, completed(model, given, constraints), notes))
    return [replace(each, warnings=domain_warnings(model, list(each.warnings))) for each in _estimated(model, drafts)]


def _general_answers(
    model: Estimator, questions: Sequence[YieldQuestion], constraints: Constraints
) -> list[YieldAnswer | RAlignError]:
    listed = [[*chain(*agents.values()), *read_agents(".".join(reaction.agents))] for reaction, agents, _ in questions]
    bare = {row: question.reaction for row, question in enumerate(questions) if not listed[row]}
    suggested = advisor(device=str(model.device)).answers(list(bare.values()), 1, constraints, None) if bare else []
    recipes, drafts = dict(zip(bare, suggested, strict=True)), {}
    refusals = {row: each for row, each in recipes.items() if isinstance(each, RAlignError)}
    for row, (reaction, _, _) in enumerate(questions):
        agents, notes = listed[row] + [each.smiles for each in constraints.fixed], [*reaction.notes, GENERAL_CAVEAT]
        if isinstance(recipe := recipes.get(row), Answer):
            agents = [component.smiles for component in recipe.suggestions[0].components]
            notes.insert(0, "No reagents were given, so this is for the first suggested recipe.")
        if row not in refusals:
            drafts[row] = (reaction, general_well(reaction.alignment, sorted(set(agents))), notes)
    answers = dict(zip(drafts, _estimated(model, list(drafts.values())), strict=True))
    return [refusals.get(row) or answers[row] for row in range(len(questions))]


def _estimated(model: Estimator, drafts: Sequence[tuple[MappedReaction, Well, list[str]]]) -> list[YieldAnswer]:
    if not drafts:
        return []
    wells = Wells.of([well for _, well, _ in drafts])
    return [
        YieldAnswer(reaction, well, model, estimate, tuple(reasons), tuple(notes))
        for (reaction, well, notes), estimate, reasons in zip(
            drafts, estimates(model, wells), outside_domain(model, wells), strict=True
        )
    ]
