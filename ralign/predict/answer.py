"""The values that a question about conditions is answered with."""

from dataclasses import asdict, dataclass
from typing import Any

from ralign.chem.description import change_in_words, reaction_type
from ralign.chem.hazards import Flag
from ralign.chem.reagents import Substance
from ralign.chem.understanding import MappedReaction
from ralign.predict.estimate import Estimate

MEANING = (
    "A percentage is how often a patent chemist chose exactly this recipe, or used this component at all. "
    "It is not the chance that the reaction works."
)
DATA_NOTE = "The shipped model learned from US patents. They end in 2016 and report only reactions that worked."

_OWN_SHOWN = 6


@dataclass(frozen=True)
class Component:
    substance: Substance
    probability: float | None
    """How often a patent chemist used it, whatever else they used. None if it is fixed."""

    @property
    def name(self) -> str:
        return self.substance.name

    @property
    def smiles(self) -> str:
        return self.substance.smiles

    @property
    def role(self) -> str:
        return self.substance.role

    @property
    def chance(self) -> str:
        return "fixed" if self.probability is None else percent(self.probability)


@dataclass(frozen=True)
class Support:
    """The close precedents that used exactly a suggestion's set."""

    used: int
    close: int
    yields: tuple[int, ...]
    own_yields: tuple[int, ...] = ()
    """Of the lab's own close reactions with this set."""

    def __str__(self) -> str:
        own = ", ".join(f"{each}%" for each in self.own_yields[:_OWN_SHOWN]) + " and more" * (
            len(self.own_yields) > _OWN_SHOWN
        )
        return f"Your lab got {own} with this. {self._in_patents()}" if own else self._in_patents()

    def _in_patents(self) -> str:
        if not self.close:
            return "No close precedent."
        noun = "close precedent" if self.close == 1 else "close precedents"
        count = f"{self.used or 'None'} of {self.close} {noun} used exactly this"
        if not self.yields:
            return f"{count}."
        low, high = min(self.yields), max(self.yields)
        return f"{count} (yield {low}%)." if low == high else f"{count} (yields {low}-{high}%)."


@dataclass(frozen=True)
class Suggestion:
    components: tuple[Component, ...]
    probability: float
    """How often a patent chemist chose exactly this set. It is not the chance of success."""
    approach: str
    """Shared by suggestions that differ only in ligand, additive, base or solvent."""
    support: Support
    flags: tuple[Flag, ...]
    expected_yield: Estimate | None = None
    """From the general yield model."""
    written: tuple[str, ...] = ()
    """The molecules as the SMILES decoder spelled them."""

    @property
    def evidence(self) -> str:
        expected = f"Expected yield {self.expected_yield.interval}. " if self.expected_yield else ""
        return f"{expected}{self.support}"

    @property
    def names(self) -> str:
        return "; ".join(component.name for component in self.components)

    @property
    def smiles(self) -> str:
        return ".".join(component.smiles for component in self.components)


@dataclass(frozen=True)
class Precedent:
    reaction: str
    similarity: float
    conditions: tuple[Substance, ...]
    """Empty where the record has no agent, or one outside the library."""
    yield_percent: int | None
    patent: str | None
    collection: str | None = None
    """Set if it is the lab's own."""

    @property
    def names(self) -> str:
        return "; ".join(substance.name for substance in self.conditions) or "agents not known"

    @property
    def link(self) -> str | None:
        is_number = self.patent is not None and self.patent.isascii() and self.patent.isalnum()
        return f"https://patents.google.com/patent/{self.patent}" if is_number else None


@dataclass(frozen=True)
class Answer:
    reaction: MappedReaction
    suggestions: tuple[Suggestion, ...]
    precedents: tuple[Precedent, ...]
    metals: dict[str, float]
    """For each metal in a suggested catalyst, how often a patent chemist used it in any form."""
    warning: str | None
    """Set when the reaction lies outside what the model knows well."""
    notes: tuple[str, ...]

    @property
    def change(self) -> str:
        return change_in_words(self.reaction.alignment)

    @property
    def reaction_type(self) -> str | None:
        return reaction_type(self.reaction.alignment)

    def approaches(self) -> dict[str, list[Suggestion]]:
        """The suggestions by approach, in the order of each approach's first suggestion."""
        groups: dict[str, list[Suggestion]] = {}
        for suggestion in self.suggestions:
            groups.setdefault(suggestion.approach, []).append(suggestion)
        return groups

    def to_dict(self) -> dict[str, Any]:
        """As `ralign conditions --json` prints it."""
        return {
            "reaction": str(self.reaction),
            "type": self.reaction_type,
            "change": self.change,
            "warning": self.warning,
            "notes": list(self.notes),
            "suggestions": [
                {
                    "probability": rounded(each.probability),
                    "approach": each.approach,
                    "components": [
                        _substance(component.substance) | {"probability": rounded(component.probability)}
                        for component in each.components
                    ],
                    "expected_yield": each.expected_yield and each.expected_yield.to_dict(),
                    "support": asdict(each.support),
                    "flags": [asdict(flag) for flag in each.flags],
                }
                for each in self.suggestions
            ],
            "metals": {metal: rounded(probability) for metal, probability in self.metals.items()},
            "precedents": [
                {
                    "reaction": each.reaction,
                    "similarity": round(each.similarity, 2),
                    "conditions": [_substance(substance) for substance in each.conditions],
                    "yield": each.yield_percent,
                    "patent": each.patent,
                    "collection": each.collection,
                }
                for each in self.precedents
            ],
        }


def percent(probability: float) -> str:
    """Whole percents: calibration is good to a point or two."""
    return "<1%" if probability < 0.005 else ">99%" if probability > 0.99 else f"{probability:.0%}"


def rounded(probability: float | None) -> float | None:
    return None if probability is None else float(f"{min(probability, 0.99):.2g}")


def _substance(substance: Substance) -> dict[str, Any]:
    return {"name": substance.name, "smiles": substance.smiles, "role": substance.role}
