"""What the two models that suggest conditions share. One path serves one reaction and a table of them."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from typing import Generic, NamedTuple, TypeVar

from ralign.chem.reagents import Substance, in_reading_order, library
from ralign.chem.understanding import MappedReaction
from ralign.errors import ConstraintError, RAlignError
from ralign.nn.features import Graphs, featurise
from ralign.nn.folder import ConditionsModel, GenerationModel
from ralign.predict.answer import Answer
from ralign.predict.constraints import Constraints
from ralign.predict.lab import LabEvidence, lab_evidence

MAX_TOP = 50

Model = TypeVar("Model", ConditionsModel, GenerationModel)


class Question(NamedTuple):
    reaction: MappedReaction
    constraints: Constraints
    lab: LabEvidence
    top: int
    precedents: int | None
    """None asks only for the recipes, their probabilities and their flags, which is all that a table shows."""


class BaseAdvisor(ABC, Generic[Model]):
    def __init__(self, model: Model) -> None:
        self.model: Model = model

    def answer(
        self, reaction: MappedReaction, top: int = 5, constraints: Constraints | None = None, precedents: int = 5
    ) -> Answer:
        """With an expected yield for each suggestion."""
        from ralign.predict.models import with_yields  # loads pandas, which a batch does without

        (result,) = self.answers([reaction], top, constraints, precedents)
        if isinstance(result, RAlignError):
            raise result
        return with_yields(result, self.model.network.device)

    def answers(
        self,
        reactions: Sequence[MappedReaction],
        top: int = 5,
        constraints: Constraints | None = None,
        precedents: int | None = 5,
    ) -> list[Answer | ConstraintError]:
        """An answer for each reaction, or the reason why its constraints cannot be met."""
        if not 1 <= top <= MAX_TOP:
            raise ConstraintError(f"Ask for between 1 and {MAX_TOP} suggestions.")
        given = constraints or Constraints()
        asked = [replace(given, fixed=given.fixed | library().substances_in(each.agents)) for each in reactions]
        if not reactions:
            return []
        graphs = featurise([each.alignment for each in reactions])
        labs = lab_evidence(given.collections, graphs)
        questions = [Question(*each, top, precedents) for each in zip(reactions, asked, labs, strict=True)]
        found = self._answers(questions, graphs)
        return [_clash(each) or answer for each, answer in zip(asked, found, strict=True)]

    @abstractmethod
    def _answers(self, questions: list[Question], graphs: Graphs) -> list[Answer | ConstraintError]:
        """The constraints differ only in what is fixed, which includes each reaction's drawn agents."""


def approach_of(substances: Sequence[Substance]) -> str:
    """Named after the components that do the chemistry."""
    for roles in (("catalyst", "coupling agent", "oxidant", "reductant"), ("other reagent",), ("acid",), ("base",)):
        if names := [each.name for each in substances if each.role in roles and "additive" not in each.tags]:
            return " + ".join(names)
    return " + ".join(each.name for each in substances if each.role != "solvent") or "No reagent"


def notes_on(question: Question) -> list[str]:
    constraints, notes = question.constraints, list(question.reaction.notes)
    if constraints.stock:
        notes.append(str(constraints.stock))
    if constraints.fixed:
        notes.append(
            f"Fixed in every suggestion: {', '.join(each.name for each in in_reading_order(constraints.fixed))}."
        )
    if question.lab.is_close:
        notes.append("Your lab's results on close reactions set the order. The percentages are still the patents'.")
    return notes


def _clash(constraints: Constraints) -> ConstraintError | None:
    both = in_reading_order(constraints.fixed & constraints.banned)
    return ConstraintError(f"{both[0].name} is both fixed and banned. Remove one of the two.") if both else None
