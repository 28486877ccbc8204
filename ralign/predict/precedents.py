"""Precedents, the support that they give a suggestion, and the warning when there are none."""

import math

import numpy as np

from ralign.nn.beam import Tokens
from ralign.nn.card import ALL_ROWS, NO_PRECEDENT, SHOWN, WHOLE_SET, Card, GenerationCard
from ralign.nn.folder import ConditionsModel, GenerationModel
from ralign.nn.neighbours import Neighbours, padded, unpadded
from ralign.nn.situation import CLOSE, situation_of
from ralign.predict.answer import Precedent, Support

_ROWS_TO_QUOTE = 30

Model = ConditionsModel | GenerationModel


def precedents_of(model: Model, neighbours: Neighbours, count: int, needs_yield: bool = False) -> tuple[Precedent, ...]:
    found: dict[tuple[str, Tokens], Precedent] = {}
    for row, tokens, similarity in zip(
        neighbours.rows, unpadded(neighbours.sets), neighbours.similarity(), strict=True
    ):
        if len(found) == count:
            break
        if needs_yield and np.isnan(model.precedents.yields[row]):
            continue
        precedent = precedent_at(model, row, float(similarity))
        found.setdefault((precedent.reaction, tokens), precedent)
    return tuple(found.values())


def precedent_at(model: Model, row: int, similarity: float = math.nan) -> Precedent:
    reaction, yield_percent, patent = model.precedents.record(row)
    conditions = model.agents(*unpadded(model.precedents.sets[row : row + 1]))
    return Precedent(reaction, similarity, conditions, yield_percent, patent and _patent_number(patent))


def support_of(model: Model, neighbours: Neighbours, tokens: Tokens, own_yields: tuple[int, ...]) -> Support:
    is_close = (neighbours.similarity() >= CLOSE) & (neighbours.sets[:, 0] >= 0)
    users = neighbours.rows[is_close & (neighbours.sets == padded([tokens])).all(axis=1)]
    yields = model.precedents.yields[users]
    return Support(
        len(users), int(is_close.sum()), tuple(sorted(int(each) for each in yields[~np.isnan(yields)])), own_yields
    )


def warning_of(card: Card | GenerationCard, neighbours: Neighbours) -> str | None:
    situation = situation_of(neighbours)
    if situation is None:
        return None
    warning = (
        "This transformation has no precedent in the training data."
        if situation == NO_PRECEDENT
        else "This substrate is unlike those in the precedents."
    )
    measured = card.evaluations.get("test") or card.evaluations.get("val")
    if measured and situation in measured.slices and measured.slices[situation].rows >= _ROWS_TO_QUOTE:
        here, overall = (measured.slices[name].accuracy[WHOLE_SET][SHOWN]["top-1"] for name in (situation, ALL_ROWS))
        warning += (
            f" For such reactions the first suggestion matched the record {here:.0f}% of the time,"
            f" against {overall:.0f}% overall."
        )
    return f"{warning} Check the literature before you spend material."


def _patent_number(recorded: str) -> str:
    """US05849732 and 05849732 both become US5849732."""
    number = recorded.strip().upper().removeprefix("US")
    return f"US{number.lstrip('0')}" if number[:1].isdigit() or number.startswith("RE") else recorded
