"""Model folders: safetensors weights, Parquet precedents and a JSON card. Nothing in them is pickled."""

from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from ralign.chem.reagents import Substance, library
from ralign.errors import ModelError
from ralign.files import replace_file
from ralign.nn.blend import Blend
from ralign.nn.card import Card
from ralign.nn.conditions import ConditionsNetwork
from ralign.nn.neighbours import PrecedentIndex

CARD, WEIGHTS, BLEND, PRECEDENTS = "card.json", "weights.safetensors", "blend.safetensors", "precedents.parquet"


@dataclass(frozen=True, eq=False)
class ConditionsModel:
    card: Card
    network: ConditionsNetwork
    precedents: PrecedentIndex
    blend: Blend

    @property
    def device(self) -> torch.device:
        return next(self.network.parameters()).device

    @cached_property
    def substances(self) -> list[Substance]:
        """By token."""
        return substances_of(self.card)

    @cached_property
    def tokens(self) -> dict[Substance, int]:
        return {substance: token for token, substance in enumerate(self.substances)}


def substances_of(card: Card) -> list[Substance]:
    """Today's library entry for each token where there is one, else what the card says."""
    current = {substance.smiles: substance for substance in library().substances}
    return [current.get(smiles) or Substance(name, smiles, role) for name, smiles, role in card.substances]


def save_model(model: ConditionsModel, folder: Path) -> None:
    halves = {name: weight.detach().to("cpu", torch.float16) for name, weight in model.network.state_dict().items()}
    replace_file(folder / WEIGHTS, lambda path: path.write_bytes(save(halves)))
    replace_file(folder / BLEND, lambda path: path.write_bytes(save(model.blend.state_dict())))
    replace_file(folder / PRECEDENTS, lambda path: path.write_bytes(model.precedents.content))
    save_card(model.card, folder)


def save_card(card: Card, folder: Path) -> None:
    replace_file(folder / CARD, lambda path: path.write_text(card.model_dump_json(indent=1) + "\n", "utf-8"))


def load_model(folder: Path, device: torch.device) -> ConditionsModel:
    if absent := [name for name in (CARD, WEIGHTS, BLEND, PRECEDENTS) if not (folder / name).is_file()]:
        raise ModelError(f"{folder} is not a model folder: it has no {absent[0]}. Give a folder that training made.")
    try:
        card = Card.model_validate_json((folder / CARD).read_bytes())
        network, blend = ConditionsNetwork(card.config, len(card.substances)), Blend()
        network.load_state_dict(load_file(folder / WEIGHTS))
        blend.load_state_dict(load_file(folder / BLEND))
        precedents = PrecedentIndex((folder / PRECEDENTS).read_bytes())
    except (OSError, ValueError, KeyError, SafetensorError, RuntimeError):
        raise ModelError(
            f"The model in {folder} is damaged or comes from a newer RAlign. Copy it again, or upgrade RAlign."
        ) from None
    return ConditionsModel(card, network.to(device).eval(), precedents, blend)
