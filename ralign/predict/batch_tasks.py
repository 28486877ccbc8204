"""What a batch asks of each row. These run in the workers, and only there is torch loaded."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from ralign.chem.agents import agent_name, is_blank
from ralign.chem.plate import Columns, numbers_in, understood
from ralign.chem.understanding import MappedReaction
from ralign.errors import ModelError, RAlignError
from ralign.predict.answer import Answer, percent, rounded
from ralign.predict.constraints import Constraints
from ralign.predict.estimate import Estimate

if TYPE_CHECKING:
    from ralign.nn.estimator import Estimator

LOW, NORMAL = "low", "normal"

Result = TypeVar("Result")

_PER_RANK = ("conditions", "smiles", "probability", "flags")


@dataclass(frozen=True)
class ConditionsTask:
    top: int
    constraints: Constraints
    model: Path
    device: str | None

    @property
    def titles(self) -> list[str]:
        ranks = [f"{name}_{rank}" for rank in range(1, self.top + 1) for name in _PER_RANK]
        return ["status", "message", *ranks, "trust"]

    def __call__(self, texts: list[str]) -> list[list[str]]:
        from ralign.predict.conditions import advisor

        read = [_tried(understood, text) for text in texts]
        valid = [each for each in read if isinstance(each, MappedReaction)]
        answers = iter(advisor(self.model, self.device).answers(valid, self.top, self.constraints, precedents=None))
        return [self._cells(next(answers) if isinstance(each, MappedReaction) else each) for each in read]

    def _cells(self, result: Answer | RAlignError) -> list[str]:
        if isinstance(result, RAlignError):
            return _error(result)
        cells = ["ok", " ".join(filter(None, [result.warning, *result.notes]))]
        for each in result.suggestions:
            cells += [each.names, each.smiles, str(rounded(each.probability)), " ".join(f.message for f in each.flags)]
        return cells + [""] * (2 + self.top * len(_PER_RANK) - len(cells)) + [LOW if result.warning else NORMAL]


@dataclass(frozen=True)
class OutcomeTask:
    """Yield or selectivity, with the reagents and numbers of each row's own columns."""

    task: str
    columns: Columns
    constraints: Constraints
    model: Path | None
    device: str | None

    @property
    def titles(self) -> list[str]:
        return ["status", "message", "prediction", "low", "high", "unit", "predicted_for", "model", "trust"]

    def __call__(self, rows: list[list[str]]) -> list[list[str]]:
        from ralign.predict.models import GENERAL, estimator

        model = estimator(self.model or GENERAL, self.device)  # a wrong model or device is the job's fault, not a row's
        if self.task == "yield":
            return self._yields(rows, model if self.model else None)
        if self.model:
            raise ModelError("A selectivity batch uses the shipped models. For another one, run `ralign predict`.")
        results = map(partial(_tried, self._selectivity), rows)
        return [_error(each) if isinstance(each, RAlignError) else each for each in results]

    def _yields(self, rows: list[list[str]], model: "Estimator | None") -> list[list[str]]:
        from ralign.predict.yield_answer import YieldAnswer
        from ralign.predict.yields import YieldQuestion, predict_yields

        def question(row: list[str]) -> YieldQuestion:
            reagents = {role: row[i] for role, i in self.columns.roles.items()}
            reagents |= {f"agents {i}": row[i] for i in self.columns.mixed if not is_blank(row[i])}
            reaction = understood(self.columns.reaction.text(row))
            return YieldQuestion.of(reaction, reagents, numbers_in(row, self.columns), model)

        def cells(answer: YieldAnswer | RAlignError) -> list[str]:
            if isinstance(answer, RAlignError):
                return _error(answer)
            subject = "; ".join(f"{role}: {name}" for role, name in answer.conditions.items())
            return _outcome(answer.estimate, subject, answer.model.card.title, answer.warnings, answer.notes)

        read = [_tried(question, row) for row in rows]
        valid = [each for each in read if isinstance(each, YieldQuestion)]
        answers = iter(predict_yields(valid, self.constraints, model, self.device))
        return [cells(next(answers) if isinstance(each, YieldQuestion) else each) for each in read]

    def _selectivity(self, row: list[str]) -> list[str]:
        from ralign.predict.selectivity import SiteAnswer, predict_selectivity

        catalyst = next((row[i] for role, i in self.columns.roles.items() if "cat" in role), None)
        found = predict_selectivity(understood(self.columns.reaction.text(row)), catalyst=catalyst, device=self.device)
        if isinstance(found, SiteAnswer):
            estimate, subject = found.asked.barrier, f"ΔG‡ of this site, whose share is {percent(found.asked.share)}"
        else:
            estimate, subject = (
                found.asked.ddg,
                f"ΔΔG‡ with {agent_name(found.asked.smiles)}: {found.asked.ee.number} ee",
            )
        return _outcome(estimate, subject, found.model.card.title, found.warnings, found.notes)


def _outcome(
    estimate: Estimate, subject: str, model: str, warnings: tuple[str, ...], notes: tuple[str, ...]
) -> list[str]:
    return [
        "ok",
        " ".join(warnings + notes),
        *estimate.cells(),
        estimate.unit,
        subject,
        model,
        LOW if warnings else NORMAL,
    ]


def _tried(step: Callable[[Any], Result], given: object) -> Result | RAlignError:
    try:
        return step(given)
    except RAlignError as error:
        return error


def _error(error: RAlignError) -> list[str]:
    return ["error", str(error)]
