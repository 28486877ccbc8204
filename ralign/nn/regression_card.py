"""The card of a yield or selectivity model."""

from typing import Literal

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from ralign.nn.card import BaseCard
from ralign.nn.intervals import Reach

BLEND, NETWORKS, PARTNER, MEAN = "blend", "RAlign alone", "fingerprint model", "mean"

HELD_OUT, NEW_SUBSTRATES = "held-out rows", "held-out substrates"

Values = NDArray[np.float64]

_WARP_MARGIN = 2.0


class Span(BaseModel):
    """A number's values in the training rows."""

    mean: float
    spread: float
    low: float
    high: float

    @classmethod
    def of(cls, values: Values) -> "Span":
        low, high = float(values.min()), float(values.max())
        if low == high:
            return cls(mean=low, spread=0, low=low, high=high)
        return cls(mean=float(values.mean()), spread=float(values.std()), low=low, high=high)


class Layout(BaseModel):
    """What a model reads of a well, beside its reaction."""

    roles: dict[str, list[str]]
    """The training reagents of each role as SMILES, commonest first."""
    numbers: dict[str, Span]
    structures: dict[str, str] = Field(default_factory=dict)
    """The SMILES that were given for the lab's own reagent names."""

    def standardised(self, frame: pd.DataFrame) -> Values:
        """[wells, numbers]. A number that never varied in training says nothing, and is 0."""
        spans = self.numbers.values()
        scales = [1 / span.spread if span.spread else 0 for span in spans]
        return np.asarray((frame[list(self.numbers)].to_numpy(float) - [span.mean for span in spans]) * scales)


class Errors(BaseModel):
    r2: float
    mae: float
    rmse: float

    @classmethod
    def of(cls, predicted: Values, measured: Values) -> "Errors":
        squared = float(np.mean((predicted - measured) ** 2))
        return cls(
            r2=round(1 - squared / max(float(measured.var()), 1e-12), 4),
            mae=round(float(np.abs(predicted - measured).mean()), 4),
            rmse=round(squared**0.5, 4),
        )


class Scores(BaseModel):
    rows: int
    methods: dict[str, Errors]
    coverage: float | None = None
    """Percent of the rows inside their 90% interval."""
    outside_domain: int = 0
    unreadable: int = 0

    @classmethod
    def of(cls, blend: Values, networks: Values, partner: Values, mean: float, measured: Values) -> "Scores":
        methods = {BLEND: blend, NETWORKS: networks, PARTNER: partner, MEAN: np.full(len(measured), mean)}
        return cls(rows=len(measured), methods={name: Errors.of(each, measured) for name, each in methods.items()})

    @property
    def is_useless(self) -> bool:
        """Whether the model is no better than the mean. A few percent less error is within chance."""
        return self.methods.get(BLEND, self.methods[PARTNER]).rmse >= 0.95 * self.methods[MEAN].rmse


class RegressionCard(BaseCard):
    task: Literal["yield", "selectivity"]
    title: str
    covers: str = ""
    """What the training data was, in a chemist's words."""
    target_name: str
    target: Span
    layout: Layout
    transformations: list[int] = Field(default_factory=list)
    """The training reactions' keys. Empty for a general model."""
    factors: list[str] = Field(default_factory=list)
    """The columns that the Gaussian process reads. Empty if there is none."""
    networks: int
    shares: tuple[float, float] = (0.5, 0.5)
    """The weights of the networks and of the fingerprint model."""
    intervals: dict[str, Reach] = Field(default_factory=dict)
    evaluations: dict[str, Scores] = Field(default_factory=dict)

    parity: list[tuple[float, float]] = Field(default_factory=list)
    """Measured and predicted values of held-out rows."""

    def blended(self, networks: Values, partner: Values) -> Values:
        mean = self.target.mean
        return self.bounded(mean + self.shares[0] * (networks - mean) + self.shares[1] * (partner - mean))

    def bounded(self, values: Values) -> Values:
        return values.clip(0, 100) if self.task == "yield" else values

    def warped(self, values: Values) -> Values:
        """On the scale of the Gaussian process. The arcsine evens out the noise of yields near 0 and 100."""
        if self.task != "yield":
            return (values - self.target.mean) / (self.target.spread or 1)
        return (_angle(values) - _angle(np.array(self.target.mean))) / self._angle_spread

    def unwarped(self, scores: Values) -> Values:
        if self.task != "yield":
            return self.target.mean + self.target.spread * scores
        angles = (scores * self._angle_spread + _angle(np.array(self.target.mean))).clip(0, np.pi / 2)
        return self.bounded(np.sin(angles) ** 2 * (100 + 2 * _WARP_MARGIN) - _WARP_MARGIN)

    @property
    def _angle_spread(self) -> float:
        return max(self.target.spread, 1) / 85  # the slope of the warp, averaged over the range


def _angle(percent: Values) -> Values:
    return np.asarray(np.arcsin(np.sqrt((percent + _WARP_MARGIN) / (100 + 2 * _WARP_MARGIN))))
