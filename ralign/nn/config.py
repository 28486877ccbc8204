"""The shape of a network."""

from typing import Self

from pydantic import BaseModel, ConfigDict, Field, model_validator


class NetworkConfig(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    width: int = Field(160, ge=8, le=2048)
    encoder_layers: int = Field(4, ge=1, le=24)
    decoder_layers: int = Field(3, ge=1, le=24)
    heads: int = Field(8, ge=2, le=64)
    edge_width: int = Field(32, ge=1, le=2048)
    """Bonds outnumber atoms, so their state is kept narrow."""
    fusion: bool = True
    """Off: the encoder sees neither the atom map nor the centre that comes from it (table 8)."""
    centre_heads: bool = True
    """Off: every cross-attention head sees every atom (table 8)."""

    @model_validator(mode="after")
    def _heads_fit(self) -> Self:
        if self.heads % 2 or self.width % self.heads:
            raise ValueError("heads must be even and divide the width")
        return self
