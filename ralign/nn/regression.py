"""The paper's second pipeline (figure 9): a reaction and its conditions in, one number out.

B wells, M distinct reagents, C condition tokens a well, width d.
"""

from typing import NamedTuple

import torch
from torch import Tensor, nn

from ralign.chem.descriptors import DESCRIPTORS
from ralign.chem.reagents import ROLES
from ralign.linear import Linear
from ralign.nn.adapter import Adapter, Conditions
from ralign.nn.attention import CentreAttention
from ralign.nn.batch import Batch
from ralign.nn.config import NetworkConfig
from ralign.nn.encoder import AlignedEncoder, feed_forward
from ralign.nn.gin import Gin

NETWORK_ROLES = (*ROLES, "additive")
MAX_NUMBERS = 8

_DROPOUT = 0.1


class WellBatch(NamedTuple):
    reactions: Batch
    reagents: Batch
    """Each distinct reagent once."""
    descriptors: Tensor  # [M, DESCRIPTORS]
    agents: Tensor  # [B, most agents]: rows of the reagents; -1 on padding
    roles: Tensor  # [B, most agents]: places in NETWORK_ROLES
    numbers: Tensor  # [B, numbers]: standardised


class ConditionEncoder(nn.Module):
    """One token for the numbers, which is always there, and one for each reagent (appendix C.4)."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.gin = Gin(width)
        self.pool = Linear(2 * width, width)
        self.descriptor_embedding = Linear(DESCRIPTORS, width)
        self.role_embedding = nn.Embedding(len(NETWORK_ROLES), width)
        self.number_embedding = Linear(MAX_NUMBERS, width)
        self.mix = nn.Sequential(nn.LayerNorm(width), feed_forward(width, 2 * width))
        self.norm = nn.LayerNorm(width)
        nn.init.normal_(self.role_embedding.weight, std=0.3)

    def forward(self, batch: WellBatch) -> Conditions:
        atoms, present = batch.reagents.padded(self.gin(batch.reagents)), batch.reagents.present.unsqueeze(2)
        mean = (atoms * present).sum(dim=1) / present.sum(dim=1)
        peak = atoms.masked_fill(~present, -10).amax(dim=1)
        reagents = self.pool(torch.cat([mean, peak], dim=1)) + self.descriptor_embedding(batch.descriptors)  # [M, d]
        agents = nn.functional.embedding(batch.agents.clamp(min=0), reagents.float()) + self.role_embedding(batch.roles)
        numbers = nn.functional.pad(batch.numbers, (0, MAX_NUMBERS - batch.numbers.shape[1]))
        tokens = torch.cat([self.number_embedding(numbers).unsqueeze(1), agents], dim=1)  # [B, C, d]
        return Conditions(self.norm(tokens + self.mix(tokens)), nn.functional.pad(batch.agents < 0, (1, 0)))


class RegressionNetwork(nn.Module):
    def __init__(self, config: NetworkConfig) -> None:
        super().__init__()
        width = config.width
        self.encoder = AlignedEncoder(config)
        self.conditions = ConditionEncoder(width)
        self.adapters = nn.ModuleList(Adapter(config) for _ in range(config.encoder_layers))
        self.query_embedding = nn.Parameter(torch.randn(1, 1, width))
        self.readout = CentreAttention(config)
        # Beyond the paper: the last layers see the conditions directly too.
        self.join = Linear(2 * width, 2 * width)
        self.layers = nn.ModuleList(
            nn.Sequential(nn.LayerNorm(2 * width), feed_forward(2 * width, 4 * width), nn.Dropout(_DROPOUT))
            for _ in range(config.decoder_layers)
        )
        self.head = Linear(2 * width, 1)
        nn.init.zeros_(self.head.weight)

    def forward(self, batch: WellBatch) -> tuple[Tensor, Tensor]:
        """The output [B], and the attention [B, heads, atoms] of the learnt query (section 4.3)."""
        conditions = self.conditions(batch)
        atoms = self.encoder(batch.reactions, lambda depth, x: self.adapters[depth](x, batch.reactions, conditions))
        memory = self.readout.memory(batch.reactions.padded(atoms), batch.reactions)
        read, weights = self.readout(self.query_embedding.expand(len(batch.agents), 1, -1), memory)
        summed = conditions.tokens.masked_fill(conditions.absent.unsqueeze(2), 0).sum(dim=1) / 2
        x = self.join(torch.cat([read[:, 0], summed], dim=1)).float()
        for layer in self.layers:
            x = x + layer(x)
        with torch.autocast(x.device.type, enabled=False):  # bfloat16 has too few digits for the result
            return self.head(x)[:, 0], weights[:, :, 0]
