"""Linear layers that predict through oneDNN: on AVX-512 CPUs, twice as fast as torch's default at equal precision."""

import torch
from torch import Tensor, nn
from torch.nn import functional

_USE_ONEDNN = torch.backends.cpu.get_cpu_capability() == "AVX512" and hasattr(torch.ops.mkldnn, "_linear_pointwise")


def linear(x: Tensor, weight: Tensor, bias: Tensor | None) -> Tensor:
    if _USE_ONEDNN and x.is_cpu and x.numel() and torch.is_inference_mode_enabled():
        result: Tensor = torch.ops.mkldnn._linear_pointwise(x, weight, bias, "none", [], "")
        return result
    return functional.linear(x, weight, bias)


class Linear(nn.Linear):
    def forward(self, input: Tensor) -> Tensor:
        return linear(input, self.weight, self.bias)
