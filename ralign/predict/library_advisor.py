"""Suggestions from the reagent library: the network and the precedents, under the user's constraints."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ralign.chem.classes import select
from ralign.chem.hazards import flags_of
from ralign.chem.reagents import in_reading_order
from ralign.errors import ConstraintError
from ralign.nn.beam import Tokens
from ralign.nn.completeness import Completeness
from ralign.nn.conditions import MAX_SUBSTANCES
from ralign.nn.features import Graphs
from ralign.nn.folder import ConditionsModel
from ralign.nn.ranking import QUICK_RANKS, WIDER, Pool, Wishes, gather
from ralign.predict.advice import BaseAdvisor, Question, approach_of, notes_on
from ralign.predict.answer import Answer, Component, Suggestion, Support
from ralign.predict.precedents import precedents_of, support_of, warning_of

_RANKS_PER_WIDENING = 10
_LEAST_BEAMS, _WIDE_BEAMS = 20, 64
_NOT_COUNTED = Support(0, 0, ())
_LEAST_IF_WORKED = -4.0
_METALS = ("palladium", "copper", "nickel", "platinum", "ruthenium", "rhodium")


class Advisor(BaseAdvisor[ConditionsModel]):
    def __init__(self, model: ConditionsModel) -> None:
        super().__init__(model)
        self._completeness = Completeness(model.substances, model.precedents)
        catalysts = {substance for substance in model.substances if substance.role == "catalyst"}
        self._metals = {metal: [model.tokens[s] for s in select([metal]) & catalysts] for metal in _METALS}

    def _answers(self, questions: list[Question], graphs: Graphs) -> list[Answer | ConstraintError]:
        penalties = questions[0].constraints.penalties(self.model.substances)
        wishes = [self._wishes(question, penalties) for question in questions]
        searches = [each if penalties.any() or each.required or each.added else None for each in wishes]
        pools = gather(self.model, graphs, searches)
        answers = [
            self._answer(question, wish, pool, accepts_faults=search is not None)
            for question, wish, pool, search in zip(questions, wishes, pools, searches, strict=True)
        ]
        # The first suggestions stay the same, however many are asked for.
        short = [row for row, each in enumerate(answers) if not searches[row] and _count(each) < questions[row].top]
        widening = WIDER * math.ceil(questions[0].top / _RANKS_PER_WIDENING)
        wider = gather(self.model, graphs.take(np.array(short, int)), widening=widening)
        for row, pool in zip(short, wider, strict=True):
            answers[row] = _filled(answers[row], self._answer(questions[row], wishes[row], pool), questions[row].top)
        return answers

    def _wishes(self, question: Question, penalties: NDArray[np.float64]) -> Wishes:
        tokens = self.model.tokens
        required = frozenset(tokens[substance] for substance in question.constraints.fixed if substance in tokens)
        penalties = penalties.copy()
        penalties[list(required)] = 0
        added = (tuple(sorted(tokens[s] for s in each)) for each in question.lab.successes() if each <= tokens.keys())
        # Bans can leave few sound recipes, which takes a wide search. What is only fixed does not.
        beams = max(_WIDE_BEAMS if penalties.any() else _LEAST_BEAMS, 4 * question.top)
        return Wishes(required, penalties, beams, tuple(added))

    def _answer(
        self, question: Question, wishes: Wishes, pool: Pool, accepts_faults: bool = True
    ) -> Answer | ConstraintError:
        reaction, constraints, lab, top, precedents = question
        model, notes, fixed = self.model, notes_on(question), constraints.fixed
        probabilities = pool.probabilities(model.blend)
        penalties = wishes.costs(pool.sets)
        allowed = np.isfinite(penalties)
        if not allowed.any():
            return ConstraintError(
                f"No recipe meets these constraints. Fix at most {MAX_SUBSTANCES} components, or allow more substances."
            )
        extra = in_reading_order(each for each in fixed if each not in model.tokens)
        offered, faults = self._completeness.offered(pool, reaction.alignment, allowed, extra)
        if faults and not accepts_faults:
            return ConstraintError(faults[0])
        merits = np.log(probabilities + 1e-300)
        if lab.is_close:
            # What worked in this lab is a whole recipe, however rare it is in the patents.
            has_worked = np.array([tokens in wishes.added for tokens in pool.candidates])
            merits = np.where(has_worked, merits.clip(min=_LEAST_IF_WORKED), merits)
            merits += [lab.shift([*model.agents(tokens), *extra]) for tokens in pool.candidates]
            offered = offered | (has_worked & allowed)
        order = np.argsort(penalties - merits, kind="stable")
        chosen = order[offered[order]][:top]

        suggestions = []
        for i in chosen:
            substances = in_reading_order([*(model.substances[token] for token in pool.candidates[i]), *extra])
            components, flags = (
                tuple(Component(each, None) for each in substances),
                flags_of(substances, reaction.alignment),
            )
            suggestions.append(
                Suggestion(components, float(probabilities[i]), approach_of(substances), _NOT_COUNTED, flags)
            )
        if extra:
            notes.append(f"The model does not know {', '.join(each.name for each in extra)}, and ranks without it.")
        answer = Answer(
            reaction, tuple(suggestions), (), {}, warning_of(model.card, pool.neighbours), (*notes, *faults)
        )
        if precedents is None:
            return answer
        nearest = lab.precedents(precedents) + precedents_of(model, pool.neighbours, precedents)
        return self._with_evidence(
            replace(answer, precedents=nearest), question, pool, [pool.candidates[i] for i in chosen]
        )

    def _with_evidence(self, answer: Answer, question: Question, pool: Pool, recipes: list[Tokens]) -> Answer:
        """How often each component and each metal is used, and the precedents that support each suggestion."""
        model, tokens = self.model, sorted({token for recipe in recipes for token in recipe})
        metals = [metal for metal, members in self._metals.items() if set(members).intersection(tokens)]
        groups = [[token] for token in tokens] + [self._metals[metal] for metal in metals]
        usage = pool.usage(model.blend, pool.probabilities(model.blend), groups)
        chances = {model.substances[token]: each for token, each in zip(tokens, usage, strict=False)}
        suggestions = []
        for suggestion, recipe in zip(answer.suggestions, recipes, strict=True):
            substances = [component.substance for component in suggestion.components]
            components = (Component(s, None if s in question.constraints.fixed else chances[s]) for s in substances)
            support = support_of(model, pool.neighbours, recipe, question.lab.yields_with(substances))
            suggestions.append(replace(suggestion, components=tuple(components), support=support))
        return replace(
            answer, suggestions=tuple(suggestions), metals=dict(zip(metals, usage[len(tokens) :], strict=True))
        )


def _count(answer: Answer | ConstraintError) -> int:
    return min(len(answer.suggestions), QUICK_RANKS) if isinstance(answer, Answer) else 0


def _filled(first: Answer | ConstraintError, wider: Answer | ConstraintError, top: int) -> Answer | ConstraintError:
    if not isinstance(first, Answer) or not isinstance(wider, Answer):
        return wider
    kept = first.suggestions[:QUICK_RANKS]
    listed, ceiling = {each.smiles for each in kept}, kept[-1].probability
    # The two searches share out the probability a little differently. The list must still fall, and a component
    # must show one chance wherever it stands.
    shown = {part.substance: part for each in kept for part in each.components}
    more = (
        replace(
            each,
            probability=min(each.probability, ceiling),
            components=tuple(shown.get(part.substance, part) for part in each.components),
        )
        for each in wider.suggestions
        if each.smiles not in listed
    )
    return replace(first, suggestions=(*kept, *more)[:top])
