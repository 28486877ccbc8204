"""Suggestions from the SMILES decoder, which is not bound to the reagent library."""

from collections import defaultdict

import numpy as np

from ralign.chem.hazards import exclusions_for, flags_of, is_excluded
from ralign.chem.reagents import Substance, in_reading_order, library
from ralign.errors import ConstraintError
from ralign.nn.features import Graphs
from ralign.nn.folder import GenerationModel
from ralign.nn.generation import Generated, generate
from ralign.predict.advice import BaseAdvisor, Question, approach_of, notes_on
from ralign.predict.answer import Answer, Component, Suggestion
from ralign.predict.precedents import precedents_of, support_of, warning_of


class Generator(BaseAdvisor[GenerationModel]):
    def _answers(self, questions: list[Question], graphs: Graphs) -> list[Answer | ConstraintError]:
        return [self._answer(*each) for each in zip(questions, generate(self.model, graphs), strict=True)]

    def _answer(self, question: Question, result: Generated) -> Answer | ConstraintError:
        reaction, constraints, lab, top, precedents = question
        model, pool, fixed = self.model, result.pool, constraints.fixed
        probabilities = pool.probabilities(model.blend)
        exclusions = exclusions_for(reaction.alignment)
        # Two spellings of one recipe are one suggestion.
        members: dict[frozenset[Substance], list[int]] = defaultdict(list)
        tokens: dict[Substance, set[int]] = defaultdict(set)
        for i in np.argsort(-probabilities, kind="stable").tolist():
            found = library().sources_in(list(result.molecules[i]))
            for substance, molecules in found.items():
                tokens[substance].update(result.molecules[i][smiles] for smiles in molecules)
            if found and not is_excluded(found, exclusions):
                members[fixed.union(found)].append(i)
        costs = {
            each: constraints.penalties(list(each - fixed)).sum()
            - lab.shift(each)
            - np.log(probabilities[places].sum() + 1e-300)
            for each, places in members.items()
        }
        chosen = [each for each in sorted(costs, key=costs.__getitem__) if np.isfinite(costs[each])][:top]
        if not chosen:
            return ConstraintError(
                "No generated recipe meets these constraints. The library model searches under them."
            )
        usage = dict(zip(tokens, pool.usage(model.blend, probabilities, list(map(list, tokens.values()))), strict=True))
        suggestions = []
        for each in chosen:
            substances, first = in_reading_order(each), members[each][0]
            suggestions.append(
                Suggestion(
                    tuple(Component(part, None if part in fixed else usage[part]) for part in substances),
                    float(probabilities[members[each]].sum()),
                    approach_of(substances),
                    support_of(model, pool.neighbours, pool.candidates[first], lab.yields_with(each)),
                    flags_of(substances, reaction.alignment),
                    written=tuple(result.molecules[first]),
                )
            )
        notes = [*notes_on(question), *model.card.limits[:1]]
        notes += ["Free generation ranks its recipes without regard to what is fixed."] if fixed else []
        nearest = lab.precedents(precedents or 0) + precedents_of(model, pool.neighbours, precedents or 0)
        return Answer(reaction, tuple(suggestions), nearest, {}, warning_of(model.card, pool.neighbours), tuple(notes))
