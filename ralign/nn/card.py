"""A model's card: what it was trained on, how, and how well it does."""

import datetime
from typing import Literal

from pydantic import BaseModel

from ralign.nn.config import NetworkConfig

ALL_ROWS = "all rows"
NO_PRECEDENT = "without precedent"
UNLIKE = "unlike the precedents"
WHOLE_SET = "whole set"
SHOWN = "RAlign, complete recipes"


class Slice(BaseModel):
    rows: int
    accuracy: dict[str, dict[str, dict[str, float]]]
    """Percent exactly right, by part of the set, method and top-k."""


class Evaluation(BaseModel):
    inexpressible: int
    """Rows with an agent outside the library. They count as misses."""
    unreadable: int
    """Rows whose reaction was refused. They count as misses."""
    slices: dict[str, Slice]
    calibration_error: dict[str, float]
    """Expected calibration error in points, over ten equally filled bins."""


class Vote(BaseModel):
    """The nearest-neighbour baseline's settings."""

    neighbours: int = 50
    power: float = 8
    product_share: float = 0.8


class BaseCard(BaseModel):
    format_version: Literal[1] = 1
    task: str
    date: datetime.date
    data: dict[str, str | int]
    config: NetworkConfig
    training: dict[str, str | int | float]
    limits: list[str] = []


class Card(BaseCard):
    task: Literal["conditions"] = "conditions"
    evaluations: dict[str, Evaluation] = {}
    """By split."""
    vote: Vote = Vote()
    popular_sets: list[list[str]]
    """The commonest training sets by name, commonest first: the trivial baseline."""
    substances: list[tuple[str, str, str]]
    """Name, SMILES and role of each token, so that the folder outlives changes to the library."""


class GenerationCard(BaseCard):
    task: Literal["generation"] = "generation"
    evaluations: dict[str, Evaluation] = {}
    vote: Vote = Vote()
    popular_sets: list[list[str]]
    """The commonest training sets as SMILES, commonest first: the trivial baseline."""
    pieces: list[str]
    """The decoder's tokens."""
    molecules: list[str]
    """The training agents, by the numbers that the precedents use."""
