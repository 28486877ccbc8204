"""Where a decoder looked when it chose each component, or gave its number."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise
from typing import Any

import numpy as np
import torch
from numpy.typing import NDArray

from ralign.chem.agent_order import in_papers_order
from ralign.chem.alignment import Alignment
from ralign.chem.graph import symbol_of
from ralign.chem.groups import PRODUCT, REACTANT, Group, groups_of
from ralign.chem.reagents import library
from ralign.chem.well import Well
from ralign.errors import ModelError
from ralign.nn.batch import collate
from ralign.nn.estimator import Estimator
from ralign.nn.features import featurise
from ralign.nn.folder import ConditionsModel, GenerationModel
from ralign.nn.sequence import SequenceNetwork, as_sequences
from ralign.nn.wells import Wells, WellTensors
from ralign.predict.answer import Suggestion

Weights = NDArray[np.float32]


@dataclass(frozen=True)
class Attention:
    """A weight for each atom, numbered as in `Alignment`. Each list sums to 1."""

    centre_heads: list[float]
    other_heads: list[float]


@dataclass(frozen=True)
class Explanation:
    alignment: Alignment
    weights: dict[str, Weights]
    """By component: [layers, heads, atoms]. The first half of the heads are kept to the reaction centre."""
    layer_noun: str = "decoder layer"
    """A yield or selectivity model has one layer in each of its networks, and these take the layers' place."""

    @property
    def layers(self) -> int:
        return len(next(iter(self.weights.values())))

    @property
    def heads(self) -> int:
        return len(next(iter(self.weights.values()))[0])

    def attention(self, component: str, layer: int | None = None, head: int | None = None) -> Attention:
        """Averaged, unless a layer or head is named, from 1. A head stands alone for its own half."""
        for noun, number, most in ((self.layer_noun, layer, self.layers), ("head", head, self.heads)):
            if number is not None and not 1 <= number <= most:
                raise ModelError(f"Choose a {noun} from 1 to {most}.")
        by_head = self.weights[component][layer - 1] if layer else self.weights[component].mean(axis=0)
        halves = [half.mean(axis=0) for half in np.split(by_head, 2)]
        if head:
            halves[2 * head > self.heads] = by_head[head - 1]
        return Attention(*(half.tolist() for half in halves))

    def by_group(self, attention: Attention) -> list[tuple[Group, float, float]]:
        """Each group with its sum under the centre heads and the others, most attended first."""
        centre, other = attention.centre_heads, attention.other_heads
        sums = [(g, sum(centre[i] for i in g.atoms), sum(other[i] for i in g.atoms)) for g in groups_of(self.alignment)]
        return sorted(sums, key=lambda each: -each[1] - each[2])

    def atom_rows(self, component: str, layer: int | None = None, head: int | None = None) -> list[dict[str, Any]]:
        """`index` counts from 0 through the atoms of that side's SMILES."""
        alignment, attention = self.alignment, self.attention(component, layer, head)
        names = {i: group.name for group in groups_of(alignment) for i in group.atoms}
        return [
            {
                "side": REACTANT if i < alignment.product_start else PRODUCT,
                "index": i if i < alignment.product_start else i - alignment.product_start,
                "element": symbol_of(atom.element),
                "group": names[i],
                "in_centre": i in alignment.centre,
                "centre_heads": round(attention.centre_heads[i], 7),
                "other_heads": round(attention.other_heads[i], 7),
            }
            for i, atom in enumerate(alignment.atoms)
        ]

    def to_dict(self, layer: int | None = None, head: int | None = None) -> dict[str, Any]:
        """As `ralign explain --json` prints it."""
        return {
            "reactants": self.alignment.reactants.smiles,
            "product": self.alignment.product.smiles,
            "components": [{"name": name, "atoms": self.atom_rows(name, layer, head)} for name in self.weights],
        }


def explain_suggestion(
    model: ConditionsModel | GenerationModel, alignment: Alignment, suggestion: Suggestion
) -> Explanation:
    """In the suggestion's order. A fixed agent that the model does not know has no weights."""
    substances = [component.substance for component in suggestion.components]
    if isinstance(model, ConditionsModel):
        known = sorted((each for each in substances if each in model.tokens), key=model.tokens.__getitem__)
        steps = _read(model.network, alignment, [[model.tokens[each]] for each in known])
        weights = dict(zip(known, steps, strict=True))
    else:
        written = in_papers_order(suggestion.written)
        steps = _read(model.network, alignment, [model.speller.spell([each]) for each in written])
        weights = {
            each: np.mean([steps[written.index(smiles)] for smiles in molecules], axis=0)
            for each, molecules in library().sources_in(written).items()
        }
    return Explanation(alignment, {each.name: weights[each] for each in substances if each in weights})


@torch.inference_mode()
def explain_well(model: Estimator, well: Well) -> Explanation:
    batch = WellTensors(Wells.of([well]), model.card.layout).batch(np.zeros(1, int), model.device)
    weights = torch.cat([network(batch)[1] for network in model.networks]).cpu().numpy()
    return Explanation(well.alignment, {model.card.task: weights}, "network")


@torch.inference_mode()
def _read(network: SequenceNetwork, alignment: Alignment, parts: Sequence[Sequence[int]]) -> list[Weights]:
    """For each part of a sequence, the attention while its tokens were chosen."""
    sequence = as_sequences([[token for part in parts for token in part]], network.end)[:, : network.longest + 1]
    memories = network.encode(collate(featurise([alignment]), network.device))
    layers = network.read(memories, torch.from_numpy(sequence).to(network.device).unsqueeze(0))[1].attention
    steps = torch.cat(layers).cpu().numpy()  # [layers, heads, tokens, atoms]
    ends = accumulate(map(len, parts), initial=0)
    return [steps[:, :, min(first, network.longest) : end].mean(axis=2) for first, end in pairwise(ends)]
