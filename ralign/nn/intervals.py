"""90% intervals from the errors on held-out wells (split conformal prediction)."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import NDArray
from pydantic import BaseModel

SEEN = "all seen"
UNMEASURED = "not measured"

_TAIL = 0.05
_ERRORS_PER_KNOT, _MOST_KNOTS = 150, 8
_LEAST_WIDENING = 1.2


class Reach(BaseModel):
    """How far an interval reaches from a prediction. It depends on the prediction: no yield is far below 3%."""

    at: list[float]
    below: list[float]
    above: list[float]

    @classmethod
    def of(cls, predicted: NDArray[np.float64], measured: NDArray[np.float64]) -> "Reach":
        knots = min(max(len(predicted) // _ERRORS_PER_KNOT, 1), _MOST_KNOTS)
        reach = cls(at=[], below=[], above=[])
        for rows in np.array_split(np.argsort(predicted), knots):
            # Weibull positions give a new error exactly this chance to fall outside.
            low, high = np.quantile(measured[rows] - predicted[rows], [_TAIL, 1 - _TAIL], method="weibull")
            reach.at.append(round(float(np.median(predicted[rows])), 4))
            reach.below.append(round(max(-float(low), 0), 4))
            reach.above.append(round(max(float(high), 0), 4))
        return reach

    def __call__(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        return np.stack([np.interp(values, self.at, side) for side in (self.below, self.above)])


def offsets(
    reaches: Mapping[str, Reach], values: NDArray[np.float64], is_new: Mapping[str, NDArray[np.bool_]]
) -> NDArray[np.float64]:
    """[2, values]: below and above. Each new reactant or reagent adds the variance measured for its kind."""
    seen = reaches[SEEN](values) ** 2
    variance = seen.copy()
    for name, mask in is_new.items():
        reach = reaches.get(name, reaches[UNMEASURED])
        # A new molecule may work where its known relatives all failed, so a low prediction earns no narrow interval.
        widest = np.maximum(reach(values), np.mean([reach.below, reach.above], axis=1, keepdims=True))
        variance += mask * np.maximum(widest**2 - seen, (_LEAST_WIDENING**2 - 1) * seen)
    return np.sqrt(variance)
