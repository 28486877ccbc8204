"""An expected yield, with what it is for and the nearest measurements."""

from dataclasses import asdict, dataclass
from typing import Any

from ralign.chem.agents import agent_name
from ralign.chem.measurements import number_title
from ralign.chem.understanding import MappedReaction
from ralign.chem.well import Well
from ralign.nn.estimator import Estimator
from ralign.nn.fingerprints import fingerprints_of
from ralign.nn.wells import Wells
from ralign.predict.conditions import advisor
from ralign.predict.estimate import Estimate
from ralign.predict.precedents import precedents_of
from ralign.predict.screen import MeasuredWell, nearest_wells

_PRECEDENTS = 6


@dataclass(frozen=True)
class YieldAnswer:
    reaction: MappedReaction
    well: Well
    model: Estimator
    estimate: Estimate
    warnings: tuple[str, ...]
    """Why the reaction is outside the domain of the model that was used."""
    notes: tuple[str, ...]
    general: Estimate | None = None
    """Given beside a chosen model that is outside its domain."""

    @property
    def in_domain(self) -> bool:
        return not self.warnings

    @property
    def is_general(self) -> bool:
        return self.model.measured is None

    @property
    def conditions(self) -> dict[str, str]:
        """Names by role, and the numbers that the model reads."""
        names = {role: agent_name(agents) for role, agents in self.well.agents.items()}
        spans = self.model.card.layout.numbers
        return names | {
            number_title(name): f"{self.well.numbers.get(name, span.mean):.3g}" for name, span in spans.items()
        }

    def nearest(self) -> list[MeasuredWell]:
        """Measured wells or, for a general model, patent reactions with a yield."""
        if not self.is_general:
            return nearest_wells(self.model, self.well)
        patents = advisor(device=str(self.model.device)).model
        (near,) = patents.precedents.search(fingerprints_of(Wells.of([self.well]).graphs))
        found = precedents_of(patents, near, _PRECEDENTS, needs_yield=True)
        return [MeasuredWell(each.reaction, each.names, each.yield_percent or 0, False) for each in found]

    def to_dict(self) -> dict[str, Any]:
        """As `ralign yield --json` prints it."""
        return {
            "reaction": str(self.reaction),
            **self.estimate.to_dict(),
            "model": self.model.card.title,
            "in_domain": self.in_domain,
            "conditions": self.conditions,
            "warnings": list(self.warnings),
            "notes": list(self.notes),
            "general": self.general and self.general.to_dict(),
            "nearest": [asdict(each) | {"value": round(each.value)} for each in self.nearest()],
        }
