"""Suggested conditions for one reaction, and the advisor for a model."""

from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import torch

from ralign.chem.parser import read_reaction
from ralign.chem.understanding import understand
from ralign.nn.device import choose_device
from ralign.nn.folder import load_generator, load_model
from ralign.nn.storage import task_of, version_of
from ralign.paths import PRETRAINED, model_folder
from ralign.predict.answer import Answer
from ralign.predict.constraints import Constraints, Stock
from ralign.predict.generation import Generator
from ralign.predict.library_advisor import Advisor


def suggest_conditions(
    reaction: str | Path,
    top: int = 5,
    *,
    fix: str | Iterable[str] = (),
    ban: str | Iterable[str] = (),
    stock: str | Path | Stock | None = None,
    green: bool = False,
    lab: bool = True,
    precedents: int = 5,
    model: str | Path | None = None,
    device: str | None = None,
) -> Answer:
    """Rank conditions for reaction SMILES or an `.rxn` file. Raises an `RAlignError` that says what to change."""
    mapped, constraints = understand(read_reaction(reaction)), Constraints.of(fix, ban, stock, green, lab)
    return advisor(model, device).answer(mapped, top, constraints, precedents)


def advisor(model: str | Path | None = None, device: str | None = None) -> Advisor | Generator:
    """For a folder, or the shipped `conditions` or `generation` model. It is loaded once, and again if it changes."""
    folder = model_folder(model or PRETRAINED / "conditions")
    return _advisor(folder, choose_device(device), version_of(folder))


@lru_cache(maxsize=3)
def _advisor(folder: Path, device: torch.device, version: int) -> Advisor | Generator:
    if task_of(folder) == "generation":
        return Generator(load_generator(folder, device))
    return Advisor(load_model(folder, device))
