"""Matrix products for prediction on a CPU, through oneDNN. On AMD processors it is twice as fast as torch's default."""

import torch
from torch import Tensor, nn
from torch.nn import functional

CPU_HAS_BFLOAT16 = bool(torch.cpu.get_capabilities().get("avx512_bf16"))

_IS_AVAILABLE = torch.backends.cpu.get_cpu_capability() == "AVX512" and hasattr(torch.ops.mkldnn, "_linear_pointwise")
_LEAST_ROWS = 48


def spare_rows(rows: int) -> int:
    """Each new shape costs 2 ms and 0.5 MB for its kernel, so rows are padded to four sizes for each doubling."""
    return -rows % max(2 ** rows.bit_length() // 8, 16)


def linear(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    rows = x.numel() // x.shape[-1]
    if not (_IS_AVAILABLE and rows >= _LEAST_ROWS and torch.is_inference_mode_enabled() and x.is_cpu):
        return functional.linear(x, weight, bias)
    spare = spare_rows(rows)
    padded = torch.cat([x.reshape(rows, -1), x.new_zeros(spare, x.shape[-1])]) if spare else x.reshape(rows, -1)
    product: Tensor = torch.ops.mkldnn._linear_pointwise(padded, weight, bias, "none", [], "")
    return product[:rows].view(*x.shape[:-1], -1)


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)
