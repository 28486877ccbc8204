"""Where the decoder looked when it chose each component."""

from dataclasses import dataclass

import torch

from ralign.chem.alignment import Alignment
from ralign.nn.batch import collate
from ralign.nn.conditions import as_sequences
from ralign.nn.features import featurise
from ralign.nn.folder import ConditionsModel
from ralign.predict.answer import Suggestion


@dataclass(frozen=True)
class Attention:
    """A weight for each atom, numbered as in `Alignment`, averaged over decoder layers. Each list sums to 1."""

    centre_heads: list[float]
    other_heads: list[float]

    def on_one_scale(self) -> tuple[list[float], list[float], float]:
        """Both lists divided by their highest weight, and that weight."""
        peak = max(self.centre_heads + self.other_heads)
        return [each / peak for each in self.centre_heads], [each / peak for each in self.other_heads], peak


@torch.inference_mode()
def attention_of(model: ConditionsModel, alignment: Alignment, suggestion: Suggestion) -> dict[str, Attention]:
    """By component name, in the suggestion's order. A fixed agent that the model does not know has none."""
    known = [each.substance for each in suggestion.components if each.substance in model.tokens]
    tokens = sorted(model.tokens[substance] for substance in known)
    sequence = torch.from_numpy(as_sequences([tokens], model.network.end)).to(model.device)
    memories = model.network.encode(collate(featurise([alignment]), model.device))
    layers = model.network.read(memories, sequence.unsqueeze(0))[1].attention
    centre, other = (half.mean(dim=0) for half in torch.cat(layers).mean(dim=0).chunk(2))  # each [tokens, atoms]
    steps = {substance.name: tokens.index(model.tokens[substance]) for substance in known}
    return {name: Attention(centre[step].tolist(), other[step].tolist()) for name, step in steps.items()}
