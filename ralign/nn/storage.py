"""What all model folders share: a JSON card and safetensors weights. Nothing in them is pickled."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeVar, get_args

import torch
from pydantic import BaseModel
from safetensors import SafetensorError
from safetensors.torch import load_file, save
from torch import nn

from ralign.errors import ModelError
from ralign.files import replace_file

CARD, WEIGHTS = "card.json", "weights.safetensors"

AnyCard = TypeVar("AnyCard", bound=BaseModel)
Module = TypeVar("Module", bound=nn.Module)


def save_bytes(content: bytes, file: Path) -> None:
    replace_file(file, lambda path: path.write_bytes(content))


def save_weights(module: nn.Module, file: Path, dtype: torch.dtype = torch.float16) -> None:
    save_bytes(save({name: weight.detach().to("cpu", dtype) for name, weight in module.state_dict().items()}), file)


def save_card(card: BaseModel, folder: Path) -> None:
    save_bytes(f"{card.model_dump_json(indent=1)}\n".encode(), folder / CARD)


def load_weights(module: Module, file: Path, device: torch.device | None = None) -> Module:
    module.load_state_dict(load_file(file))
    return module.to(device).eval()


def task_of(folder: Path) -> str:
    with _reading(folder, CARD):
        return str(json.loads((folder / CARD).read_bytes())["task"])


def version_of(folder: Path) -> int:
    """Changes whenever the model does, since its card is written last."""
    return (folder / CARD).stat().st_mtime_ns if (folder / CARD).exists() else 0


@contextmanager
def opened(folder: Path, kind: type[AnyCard], *files: str) -> Iterator[AnyCard]:
    """The folder's card. Whatever goes wrong while the caller reads the other files becomes a refusal."""
    task = task_of(folder)
    if task not in get_args(kind.model_fields["task"].annotation):
        raise ModelError(f"{folder} holds a {task} model, which cannot answer this. Choose another model.")
    with _reading(folder, *files):
        yield kind.model_validate_json((folder / CARD).read_bytes())


@contextmanager
def _reading(folder: Path, *files: str) -> Iterator[None]:
    if absent := [name for name in files if not (folder / name).is_file()]:
        raise ModelError(f"{folder} is not a model folder: it has no {absent[0]}. Give a folder that training made.")
    try:
        yield
    except (OSError, ValueError, KeyError, TypeError, SafetensorError, RuntimeError):
        raise ModelError(
            f"The model in {folder} is damaged or comes from a newer RAlign. Copy it again, or upgrade RAlign."
        ) from None
