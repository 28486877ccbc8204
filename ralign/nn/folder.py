"""The two models that suggest agents, and their folders."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch

from ralign.chem.reagents import Substance, in_reading_order, library
from ralign.nn.blend import Blend
from ralign.nn.card import Card, GenerationCard
from ralign.nn.conditions import ConditionsNetwork
from ralign.nn.neighbours import PRECEDENTS, PrecedentIndex, precedents_in
from ralign.nn.sequence import SequenceNetwork
from ralign.nn.spelling import MAX_PIECES, Speller
from ralign.nn.storage import WEIGHTS, load_weights, opened, save_bytes, save_card, save_weights

BLEND = "blend.safetensors"


@dataclass(frozen=True, eq=False)
class ConditionsModel:
    card: Card
    network: ConditionsNetwork
    precedents: PrecedentIndex
    blend: Blend

    @cached_property
    def substances(self) -> list[Substance]:
        """By token."""
        return current_substances(self.card.substances)

    @cached_property
    def tokens(self) -> dict[Substance, int]:
        return {substance: token for token, substance in enumerate(self.substances)}

    def agents(self, tokens: Iterable[int]) -> tuple[Substance, ...]:
        return in_reading_order(self.substances[token] for token in tokens)


@dataclass(frozen=True, eq=False)
class GenerationModel:
    card: GenerationCard
    network: SequenceNetwork
    precedents: PrecedentIndex
    blend: Blend

    @cached_property
    def speller(self) -> Speller:
        return Speller(self.card.pieces)

    @cached_property
    def numbers(self) -> dict[str, int]:
        """Of the training molecules, as the precedents list them."""
        return {smiles: number for number, smiles in enumerate(self.card.molecules)}

    def agents(self, numbers: Iterable[int]) -> tuple[Substance, ...]:
        return in_reading_order(library().substances_in([self.card.molecules[number] for number in numbers]))


def current_substances(stored: list[tuple[str, str, str]]) -> list[Substance]:
    """Today's library entry for each token where there is one, else what the card says."""
    current = {substance.smiles: substance for substance in library().substances}
    return [current.get(smiles) or Substance(name, smiles, role) for name, smiles, role in stored]


def save_model(model: ConditionsModel | GenerationModel, folder: Path) -> None:
    save_weights(model.network, folder / WEIGHTS)
    save_weights(model.blend, folder / BLEND, torch.float32)
    save_bytes(model.precedents.content, folder / PRECEDENTS)
    save_card(model.card, folder)


def load_model(folder: Path, device: torch.device) -> ConditionsModel:
    with opened(folder, Card, WEIGHTS, BLEND, PRECEDENTS) as card:
        network = load_weights(ConditionsNetwork(card.config, len(card.substances)), folder / WEIGHTS, device)
        return ConditionsModel(card, network, *_retrieval(folder))


def load_generator(folder: Path, device: torch.device) -> GenerationModel:
    with opened(folder, GenerationCard, WEIGHTS, BLEND, PRECEDENTS) as card:
        return GenerationModel(card, load_generation_network(folder, device), *_retrieval(folder))


def load_generation_network(folder: Path, device: torch.device) -> SequenceNetwork:
    with opened(folder, GenerationCard, WEIGHTS) as card:
        return load_weights(SequenceNetwork(card.config, len(card.pieces), MAX_PIECES), folder / WEIGHTS, device)


def _retrieval(folder: Path) -> tuple[PrecedentIndex, Blend]:
    return precedents_in(folder), load_weights(Blend(), folder / BLEND)
