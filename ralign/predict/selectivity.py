"""Which C-H a radical takes, and which catalyst adds a thiol with most ee (paper, section 3.2)."""

import math
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ralign.chem import additions
from ralign.chem.agents import agent_name, read_agents, screen_library
from ralign.chem.graph import mol_of
from ralign.chem.parser import has_arrow, is_file_name, parse_molecules, read_reaction
from ralign.chem.understanding import MappedReaction, understand
from ralign.chem.well import Well
from ralign.errors import ReactionError
from ralign.nn.domain import outside_domain
from ralign.nn.estimator import Estimator
from ralign.nn.wells import Wells
from ralign.predict.answer import rounded
from ralign.predict.estimate import Estimate
from ralign.predict.models import RADICAL, THIOL, estimates, screens_for, shipped
from ralign.predict.yields import domain_warnings

ROOM_TEMPERATURE = 25.0
COLDEST, HOTTEST = -100.0, 300.0

_GAS_CONSTANT = 1.987204e-3  # kcal / (mol K)
_CATALYST = "catalyst"


@dataclass(frozen=True)
class SiteShare:
    label: str
    """a, b, c and so on, from the likeliest."""
    atoms: tuple[int, ...]
    well: Well
    barrier: Estimate
    share: float
    """Of the product; equivalent atoms count together."""

    @property
    def product(self) -> str:
        return self.well.alignment.product.smiles


@dataclass(frozen=True)
class SiteAnswer:
    arene: str
    radical: str
    temperature: float
    sites: tuple[SiteShare, ...]
    """Likeliest first."""
    asked: SiteShare
    """The site of the drawn product, or else the likeliest."""
    model: Estimator
    warnings: tuple[str, ...]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        sites = [
            {"label": s.label, "atoms": s.atoms, "product": s.product, "share": rounded(s.share), **s.barrier.to_dict()}
            for s in self.sites
        ]
        facts = {"arene": self.arene, "radical": self.radical, "temperature_c": self.temperature, "sites": sites}
        return _summary(self, self.asked.barrier, "ΔG‡") | {"product": self.asked.product} | facts


@dataclass(frozen=True)
class CatalystResult:
    well: Well
    ddg: Estimate
    is_asked: bool

    @property
    def smiles(self) -> str:
        return self.well.agents[_CATALYST]

    @property
    def name(self) -> str:
        return agent_name(self.smiles)

    @property
    def ee(self) -> Estimate:
        """At room temperature, as in the study. Negative where the other enantiomer leads."""
        ddg, twice_rt = self.ddg, 2 * _rt(ROOM_TEMPERATURE)
        value, low, high = (min(100 * math.tanh(each / twice_rt), 99) for each in (ddg.value, ddg.low, ddg.high))
        return Estimate(value, low, high, "%")

    @property
    def ratio(self) -> str:
        major = 50 + round(self.ee.value) / 2
        return f"{major:g}:{100 - major:g}"


@dataclass(frozen=True)
class EnantioAnswer:
    reaction: MappedReaction
    catalysts: tuple[CatalystResult, ...]
    """Most selective first."""
    model: Estimator
    warnings: tuple[str, ...]
    notes: tuple[str, ...]

    @property
    def asked(self) -> CatalystResult:
        """The given catalyst, or else the best."""
        return next((each for each in self.catalysts if each.is_asked), self.catalysts[0])

    def to_dict(self) -> dict[str, Any]:
        catalysts = [
            {"name": c.name, "smiles": c.smiles, **c.ddg.to_dict(), "er": c.ratio, "ee": c.ee.to_dict()}
            for c in self.catalysts
        ]
        facts = {"reaction": str(self.reaction), "catalyst": self.asked.name, "catalysts": catalysts}
        return _summary(self, self.asked.ddg, "ΔΔG‡") | facts


def radical_names() -> list[str]:
    return [substance.name for substance in screen_library().substances if substance.role == "radical"]


def predict_selectivity(
    reaction: str | Path | MappedReaction,
    *,
    radical: str | None = None,
    catalyst: str | None = None,
    temperature: float = ROOM_TEMPERATURE,
    device: str | None = None,
) -> SiteAnswer | EnantioAnswer:
    """For a whole reaction, or only its reactants: a heteroarene and a radical, or an imine and a thiol."""
    mapped = reaction if isinstance(reaction, MappedReaction) else None
    if isinstance(reaction, Path) or (isinstance(reaction, str) and (has_arrow(reaction) or is_file_name(reaction))):
        mapped = understand(read_reaction(reaction))
    molecules = list(mapped.alignment.reactants.molecules) if mapped else parse_molecules(str(reaction))
    if additions.is_imine_and_thiol(molecules) and (not mapped or screens_for(mapped.alignment, [THIOL])):
        return rank_catalysts(molecules, catalyst or (".".join(mapped.agents) if mapped else None), device)
    radical = radical or next(filter(additions.is_radical, molecules), None)
    if radical is None:
        raise ReactionError(
            "The selectivity models cover a carbon radical attacking a heteroarene's C-H, and a thiol adding to an "
            "N-acyl imine under a chiral phosphoric acid. Give a heteroarene and a radical (--radical CF3), or an "
            "imine and a thiol."
        )
    return rank_sites(molecules, radical, temperature, mapped.alignment.product.smiles if mapped else None, device)


def rank_sites(
    molecules: list[str],
    radical: str,
    temperature: float = ROOM_TEMPERATURE,
    product: str | None = None,
    device: str | None = None,
) -> SiteAnswer:
    """`radical` is a name such as CF3, or SMILES. `temperature` is in °C."""
    if not COLDEST <= temperature <= HOTTEST:
        raise ReactionError(f"Give a temperature between {COLDEST:g} and {HOTTEST:g} °C.")
    arene, model = additions.heteroarene_among(molecules), shipped(RADICAL, device)
    named = screen_library().find(f"{radical.removesuffix(' radical')} radical")
    smiles = named.smiles if named else ".".join(read_agents(radical))
    sites = additions.radical_substitutions(arene, smiles)
    wells = [Well(site.reaction.alignment) for site in sites]
    barriers = estimates(model, Wells.of(wells))
    energies = np.array([each.value for each in barriers])
    rates = np.exp((energies.min() - energies) / _rt(temperature)) * [len(site.atoms) for site in sites]  # equation 1
    ranked = [
        SiteShare(_label(rank), sites[i].atoms, wells[i], barriers[i], float(rates[i] / rates.sum()))
        for rank, i in enumerate(np.argsort(-rates, kind="stable"))
    ]
    notes = list(model.card.limits)
    if close := [each.label for each in ranked[1:] if each.barrier.low < ranked[0].barrier.high]:
        notes.insert(0, f"Too close to call: the interval of site a overlaps that of {', '.join(close)}.")
    if any(
        atom.GetSymbol() == "N" and atom.GetDegree() == 2 and not atom.GetTotalNumHs()
        for atom in mol_of(arene).GetAtoms()
    ):
        notes.append("Under acid, as in a Minisci reaction, draw the ring protonated: that changes the sites.")
    drawn = [each for each in ranked if each.product == product]
    if product and not drawn:
        notes.insert(0, "The drawn product is not from one of these C-H sites, so the value is for the likeliest.")
    warnings = domain_warnings(model, [each for reasons in outside_domain(model, Wells.of(wells)) for each in reasons])
    return SiteAnswer(arene, smiles, temperature, tuple(ranked), (drawn or ranked)[0], model, warnings, tuple(notes))


def rank_catalysts(molecules: list[str], catalyst: str | None = None, device: str | None = None) -> EnantioAnswer:
    """The study's catalysts, and `catalyst` (a name or SMILES) among them."""
    reaction, model = additions.thiol_addition(molecules), shipped(THIOL, device)
    options, given = model.card.layout.roles[_CATALYST], read_agents(catalyst or "")
    # A solvent may be drawn beside the catalyst.
    asked = max(given, key=lambda smiles: (smiles in options, "P" in smiles, len(smiles)), default=None)
    wells = [Well(reaction.alignment, {_CATALYST: each}) for each in dict.fromkeys(filter(None, [asked, *options]))]
    results = [
        CatalystResult(well, ddg, well.agents[_CATALYST] == asked)
        for well, ddg in zip(wells, estimates(model, Wells.of(wells)), strict=True)
    ]
    warnings = domain_warnings(model, outside_domain(model, Wells.of(wells[:1]))[0])
    ranked = tuple(sorted(results, key=lambda each: -each.ddg.value))
    return EnantioAnswer(reaction, ranked, model, warnings, tuple(model.card.limits))


def _summary(answer: SiteAnswer | EnantioAnswer, estimate: Estimate, quantity: str) -> dict[str, Any]:
    return {
        **estimate.to_dict(),
        "quantity": quantity,
        "unit": estimate.unit,
        "model": answer.model.card.title,
        "in_domain": not answer.warnings,
        "warnings": list(answer.warnings),
        "notes": list(answer.notes),
    }


def _rt(celsius: float) -> float:
    return _GAS_CONSTANT * (celsius + 273.15)


def _label(rank: int) -> str:
    return chr(ord("a") + rank % 26) * (rank // 26 + 1)
