"""Top-k accuracy on exact sets (paper, appendix B.2), and calibration error."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

RANKS = (1, 3, 5, 10)
_BINS = 10


def first_hits(rankings: Sequence[Sequence[object]], truths: Sequence[object]) -> NDArray[np.float64]:
    """The rank of each truth in its ranking, from 1; infinite where it is absent."""
    pairs = zip(rankings, truths, strict=True)
    return np.array([ranking.index(truth) + 1 if truth in ranking else np.inf for ranking, truth in pairs], float)


def top_k(hits: NDArray[np.float64]) -> dict[str, float]:
    return {f"top-{k}": round(100 * float((hits <= k).mean()), 1) for k in RANKS}


def calibration_error(probabilities: Sequence[float], outcomes: Sequence[bool]) -> float:
    """In points: the mean gap between stated and observed frequency, over ten equally filled bins."""
    gaps = (np.array(probabilities) - np.array(outcomes))[np.argsort(probabilities)]
    return round(100 * float(sum(abs(part.sum()) for part in np.array_split(gaps, _BINS))) / max(len(gaps), 1), 1)
