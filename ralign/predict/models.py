"""The yield and selectivity models at hand, and their estimates for wells."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import torch

from ralign.chem.agents import by_role
from ralign.chem.alignment import Alignment
from ralign.chem.well import Well
from ralign.nn.device import choose_device
from ralign.nn.estimator import Estimator, load_estimator
from ralign.nn.features import featurise
from ralign.nn.fingerprints import GROUP_BITS, fingerprints_of
from ralign.nn.regression_card import RegressionCard
from ralign.nn.storage import opened, version_of
from ralign.nn.wells import Wells
from ralign.paths import PRETRAINED, model_folder
from ralign.predict.answer import Answer
from ralign.predict.estimate import Estimate

GENERAL, RADICAL, THIOL = "general_yield", "ch_functionalization", "thiol_addition"
YIELD_SCREENS = ("buchwald_hartwig", "suzuki_miyaura", "direct_arylation", "deoxyfluorination")

Device = str | torch.device | None


def estimator(model: str | Path, device: Device = None) -> Estimator:
    """Loaded once, and again if its folder changes."""
    folder = model_folder(model)
    return _estimator(folder, device if isinstance(device, torch.device) else choose_device(device), version_of(folder))


def shipped(name: str, device: Device = None) -> Estimator:
    return estimator(PRETRAINED / name, device)


def screens_for(alignment: Alignment, names: Sequence[str] = YIELD_SCREENS) -> list[str]:
    """The shipped models whose reactions have this centre."""
    key = int(fingerprints_of(featurise([alignment])).transformation[0]) >> GROUP_BITS
    return [name for name in names if key in _shipped_card(name).transformations]


def estimates(model: Estimator, wells: Wells) -> list[Estimate]:
    predicted, card = model.predict(wells), model.card
    unit = "%" if card.task == "yield" else "kcal/mol" if "kcal" in card.target_name.casefold() else ""
    columns = (each.tolist() for each in (predicted.value, predicted.low, predicted.high))
    return [Estimate(value, low, high, unit) for value, low, high in zip(*columns, strict=True)]


def general_well(alignment: Alignment, agents: Sequence[str]) -> Well:
    return Well(alignment, {role: " ".join(sorted(members)) for role, members in by_role(agents, {}).items()})


def with_yields(answer: Answer, device: Device) -> Answer:
    """Give each suggestion the general model's estimate."""
    alignment = answer.reaction.alignment
    wells = [general_well(alignment, [part.smiles for part in each.components]) for each in answer.suggestions]
    pairs = zip(answer.suggestions, estimates(shipped(GENERAL, device), Wells.of(wells)), strict=True)
    return replace(answer, suggestions=tuple(replace(each, expected_yield=estimate) for each, estimate in pairs))


@lru_cache(maxsize=16)
def _estimator(folder: Path, device: torch.device, version: int) -> Estimator:
    return load_estimator(folder, device)


@lru_cache
def _shipped_card(name: str) -> RegressionCard:
    with opened(PRETRAINED / name, RegressionCard) as card:
        return card
