"""Atom maps from RXNMapper's weights (Schwaller et al. 2021), run only as far as the head that holds the map."""

import re
from collections.abc import Iterator
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional

from ralign.chem.graph import Graph
from ralign.chem.matcher import assign
from ralign.errors import ModelError
from ralign.linear import CPU_HAS_BFLOAT16, linear, spare_rows

_MAX_TOKENS = 512
_HEADS, _HEAD_WIDTH = 8, 32
_MAP_LAYER, _MAP_HEAD = 10, 5
_EARLY_LAYER = 4
_TOKEN = re.compile(r"(\[[^\]]+\]|Br|Cl|[A-Za-z])|%\d\d|>>|.")  # group 1 is an atom
_LAYER = "encoder.albert_layer_groups.0.albert_layers.0."


def maps_by_attention(reactants: Graph, product: Graph) -> Iterator[list[int]]:
    """An early guess, and then RXNMapper's map. Nothing for a reaction that is longer than the network can read."""
    tokens = list(_TOKEN.finditer(f"{reactants.smiles}>>{product.smiles}"))
    if len(tokens) + 2 > _MAX_TOKENS:
        return
    atoms = [place for place, token in enumerate(tokens, 1) if token.group(1)]
    left, right = atoms[: len(reactants.atoms)], atoms[len(reactants.atoms) :]
    for attention in _albert().attentions(["[CLS]", *(token.group() for token in tokens), "[SEP]"]):
        yield assign((attention + attention.T).numpy()[right][:, left], reactants, product)


class _Albert:
    """ALBERT's forward pass. Importing rxnmapper itself would load transformers, which takes seconds."""

    def __init__(self, folder: Path) -> None:
        stored = torch.load(folder / "pytorch_model.bin", map_location="cpu", weights_only=True)
        self.weights: dict[str, Tensor] = {
            name.removeprefix("albert.").removeprefix(_LAYER): weight for name, weight in stored.items()
        }
        for part in ("weight", "bias"):
            fused = [self.weights[f"attention.{name}.{part}"] for name in ("query", "key", "value")]
            self.weights[f"qkv.{part}"] = torch.cat([fused[0] / _HEAD_WIDTH**0.5, *fused[1:]])  # scales the scores
        # A third faster. Each reaction is read alone, so its rounding never depends on a batch.
        if CPU_HAS_BFLOAT16:
            self.weights = {name: weight.bfloat16() for name, weight in self.weights.items()}
        self.ids = {token: i for i, token in enumerate((folder / "vocab.txt").read_text("utf-8").splitlines())}

    @torch.inference_mode()
    def attentions(self, tokens: list[str]) -> Iterator[Tensor]:
        """All layers share their weights, so the map's head holds a rough map long before its own layer."""
        ids = [self.ids.get(token, self.ids["[UNK]"]) for token in tokens]
        ids += [self.ids["[PAD]"]] * spare_rows(len(ids))
        x = (
            self.weights["embeddings.word_embeddings.weight"][ids]
            + self.weights["embeddings.position_embeddings.weight"][: len(ids)]
            + self.weights["embeddings.token_type_embeddings.weight"][0]
        )
        x = self._linear("encoder.embedding_hidden_mapping_in", self._norm("embeddings.LayerNorm", x))  # [T, 256]
        barrier = x.new_zeros(len(ids)).masked_fill_(torch.arange(len(ids)) >= len(tokens), -torch.inf)
        for layer in range(_MAP_LAYER + 1):
            query, key, value = self._split_heads(x)
            if layer in (_EARLY_LAYER, _MAP_LAYER):
                own_query, own_key = (each[_MAP_HEAD, : len(tokens)].float() for each in (query, key))
                yield torch.softmax(own_query @ own_key.T, dim=1)  # [T, T]
            if layer == _MAP_LAYER:
                return
            weights = (query @ key.mT).add_(barrier).softmax(dim=2)  # [heads, T, T]
            mixed = (weights @ value).transpose(0, 1).flatten(1)
            x = self._norm("attention.LayerNorm", x + self._linear("attention.dense", mixed))
            hidden = functional.gelu(self._linear("ffn", x))
            x = self._norm("full_layer_layer_norm", x + self._linear("ffn_output", hidden))

    def _split_heads(self, x: Tensor) -> Tensor:
        return self._linear("qkv", x).view(len(x), 3, _HEADS, -1).permute(1, 2, 0, 3)  # [3, heads, T, 32]

    def _linear(self, name: str, x: Tensor) -> Tensor:
        return linear(x, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def _norm(self, name: str, x: Tensor) -> Tensor:
        weight, bias = self.weights[f"{name}.weight"], self.weights[f"{name}.bias"]
        return functional.layer_norm(x, weight.shape, weight, bias, eps=1e-12)


@cache
def _albert() -> _Albert:
    spec = find_spec("rxnmapper")
    if spec is None or spec.origin is None:
        raise ModelError("Mapping this reaction needs RXNMapper's weights. Run: pip install rxnmapper")
    return _Albert(Path(spec.origin).parent / "models" / "transformers" / "albert_heads_8_uspto_all_1310k")
