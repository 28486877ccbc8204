"""Whether wells are of the kind that a model was trained and calibrated on."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ralign.chem.agents import agent_name
from ralign.chem.descriptors import similarities
from ralign.chem.measurements import number_title
from ralign.chem.molecule import shortened
from ralign.chem.well import REACTANTS, unmarked
from ralign.nn.estimator import Estimator
from ralign.nn.fingerprints import GROUP_BITS, fingerprints_of
from ralign.nn.neighbours import shipped_precedents
from ralign.nn.situation import situation_of
from ralign.nn.wells import GRAPH, Wells

OTHER_REACTION = "This is another kind of reaction."

_SHARE_OF_USUAL = 0.8
_LEAST_SIMILARITY = 0.3
_WHOLE_MOLECULE, _ENOUGH_OF_THE_WHOLE = 1, 0.35  # the circular features of radius 3
_MOST_COMPARED = 600


def outside_domain(model: Estimator, wells: Wells) -> list[list[str]]:
    """For each well, the reasons why it lies outside; none if it lies inside."""
    card, reactions = model.card, wells.frame[GRAPH].to_numpy()
    distinct, places = np.unique(reactions, return_inverse=True)
    prints = fingerprints_of(wells.graphs.take(distinct))
    if not card.transformations:
        is_usual = [card.task != "yield" or not situation_of(near) for near in shipped_precedents().search(prints)]
        return [[] if is_usual[place] else ["No patent reaction is close to this one."] for place in places]

    frame = wells.laid_out(card.layout)
    columns = []
    for name, known in model.seen.items():
        strange = _strangers(name, list(set(frame[name]) - set(known)), tuple(known))
        columns.append([strange.get(value) for value in frame[name]])
    for name, span in card.layout.numbers.items():
        limits = f"{span.low:g}" + f" to {span.high:g}" * (span.low < span.high)
        is_inside = frame[name].between(0.999 * span.low - 1e-3, 1.001 * span.high + 1e-3) | frame[name].between(
            span.low, span.high
        )
        columns.append(
            [None if inside else f"It has seen {number_title(name)} only at {limits}." for inside in is_inside]
        )
    for role, cells in wells.reagents().drop(columns=list(frame), errors="ignore").items():
        columns.append([cell and f"Its screen had no {role} such as {_name(cell)}." for cell in cells])
    is_known = np.isin(prints.transformation >> GROUP_BITS, card.transformations)[places]
    return [
        list(filter(None, reasons)) if known else [OTHER_REACTION]
        for known, *reasons in zip(is_known, *columns, strict=True)
    ]


def _strangers(factor: str, values: list[str], known: tuple[str, ...]) -> dict[str, str]:
    """The error on new molecules was measured by leaving known ones out, so it holds only for ones as similar."""
    if not values:
        return {}
    is_near = _thresholds(known) <= _nearest(similarities(values, list(known))).T
    strange = [value for value, near in zip(values, is_near, strict=True) if not near.all()]
    if factor in REACTANTS:
        return {
            value: f"{shortened(unmarked(value)) or 'A lone reactant'} is unlike its reactants." for value in strange
        }
    return {
        value: f"It has seen no {factor} like {_name(value)}." if value else f"It has seen no well without {factor}."
        for value in strange
    }


def _nearest(table: NDArray[np.float32]) -> NDArray[np.float32]:
    """[2, rows]: the highest similarity over all kinds of feature, and that of the whole molecule alone."""
    return np.stack([table.mean(axis=0).max(axis=1), table[_WHOLE_MOLECULE].max(axis=1)])


@lru_cache(maxsize=64)
def _thresholds(known: tuple[str, ...]) -> NDArray[np.float64]:
    if len(known) < 3:
        return np.full(2, np.inf)
    table = similarities(list(known[:_MOST_COMPARED]), list(known))
    overall, whole = _SHARE_OF_USUAL * np.median(
        _nearest(table * (1 - np.eye(*table.shape[1:], dtype=np.float32))), axis=1
    )
    return np.array([max(overall, _LEAST_SIMILARITY), min(whole, _ENOUGH_OF_THE_WHOLE)])


def _name(agents: str) -> str:
    return shortened(agent_name(agents))
