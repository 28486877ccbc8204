"""Suggestions from the reagent library: the network and the precedents, under the user's constraints."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from ralign.chem.classes import select
from ralign.chem.hazards import flags_of
from ralign.chem.reagents import in_reading_order
from ralign.errors import ConstraintError
from ralign.nn.completeness import Completeness
from ralign.nn.conditions import MAX_SUBSTANCES
from ralign.nn.features import Graphs
from ralign.nn.folder import ConditionsModel
from ralign.nn.ranking import Pool, Wishes, gather
from ralign.predict.advice import BaseAdvisor, Question, approach_of, notes_on
from ralign.predict.answer import Answer, Component, Suggestion
from ralign.predict.precedents import precedents_of, support_of, warning_of

_PLAIN_TOP = 10
_WIDE_BEAMS = 64
_WIDENING = 3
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
        # A plain question for a few suggestions needs no second search.
        is_plain = not penalties.any() and questions[0].top <= _PLAIN_TOP
        searches = [None if is_plain and not each.required and not each.added else each for each in wishes]
        pools = gather(self.model, graphs, searches)
        answers = [self._answer(*each) for each in zip(questions, wishes, pools, strict=True)]
        # A list that falls short is filled from a wider search. Its first suggestions stay, however many are asked for.
        short = {
            row: answer
            for row, answer in enumerate(answers)
            if isinstance(answer, Answer) and not searches[row] and len(answer.suggestions) < questions[row].top
        }
        wider = gather(self.model, graphs.take(np.array(list(short), int)), widening=_WIDENING)
        for (row, answer), pool in zip(short.items(), wider, strict=True):
            if isinstance(more := self._answer(questions[row], wishes[row], pool), Answer):
                listed = {each.smiles for each in answer.suggestions}
                joined = answer.suggestions + tuple(each for each in more.suggestions if each.smiles not in listed)
                answers[row] = replace(answer, suggestions=joined[: questions[row].top])
        return answers

    def _wishes(self, question: Question, penalties: NDArray[np.float64]) -> Wishes:
        tokens = self.model.tokens
        required = frozenset(tokens[substance] for substance in question.constraints.fixed if substance in tokens)
        penalties = penalties.copy()
        penalties[list(required)] = 0
        added = (tuple(sorted(tokens[s] for s in each)) for each in question.lab.successes() if each <= tokens.keys())
        return Wishes(required, penalties, max(_WIDE_BEAMS, 4 * question.top), tuple(added))

    def _answer(self, question: Question, wishes: Wishes, pool: Pool) -> Answer | ConstraintError:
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
        offered, is_complete = self._completeness.offered(pool, reaction.alignment, allowed, extra)
        merits = np.log(probabilities + 1e-300)
        if lab.is_close:
            # What worked in this lab is a whole recipe, however rare it is in the patents.
            has_worked = np.array([tokens in wishes.added for tokens in pool.candidates])
            merits = np.where(has_worked, merits.clip(min=_LEAST_IF_WORKED), merits)
            merits += [lab.shift([*model.agents(tokens), *extra]) for tokens in pool.candidates]
            offered = offered | (has_worked & allowed)
        order = np.argsort(penalties - merits, kind="stable")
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
                    approach_of(substances),
                    support_of(model, pool.neighbours, pool.candidates[i], lab.yields_with(substances)),
                    flags_of(substances, reaction.alignment),
                )
            )
        if extra:
            notes.append(f"The model does not know {', '.join(each.name for each in extra)}, and ranks without it.")
        if not is_complete:
            notes.append("No complete recipe was found: these lack a part that precedents nearly always have.")
        return Answer(
            reaction,
            tuple(suggestions),
            lab.precedents(precedents) + precedents_of(model, pool.neighbours, precedents),
            dict(zip(metals, usage[len(tokens) :], strict=True)),
            warning_of(model.card, pool.neighbours),
            tuple(notes),
        )
