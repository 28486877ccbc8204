"""Muon (Jordan et al. 2024). torch's own works matrix by matrix and only in bfloat16, which many CPUs lack."""

from collections import defaultdict
from collections.abc import Iterable
from typing import Any

import torch
from torch import Tensor

_NEWTON_SCHULZ = (3.4445, -4.775, 2.0315)
_ITERATIONS = 5
_MOMENTUM = 0.95


class Muon(torch.optim.Optimizer):
    """Steps along the orthogonalised momentum of each matrix, scaled to the size of an AdamW step."""

    def __init__(self, matrices: Iterable[Tensor], lr: float, weight_decay: float, dtype: torch.dtype) -> None:
        super().__init__(matrices, {"lr": lr, "weight_decay": weight_decay})
        self.dtype = dtype

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            by_shape = defaultdict(list)
            for matrix in group["params"]:
                by_shape[matrix.shape].append(matrix)
            for shape, matrices in by_shape.items():
                directions = _orthogonalised(torch.stack([self._momentum(matrix) for matrix in matrices]))
                for matrix, direction in zip(matrices, directions, strict=True):
                    matrix.mul_(1 - group["lr"] * group["weight_decay"])
                    matrix.add_(direction, alpha=-group["lr"] * 0.2 * max(shape) ** 0.5)

    def _momentum(self, matrix: Tensor) -> Tensor:
        gradient = torch.zeros_like(matrix) if matrix.grad is None else matrix.grad
        if not self.state[matrix]:
            self.state[matrix]["average"] = torch.zeros_like(matrix)
        average = self.state[matrix]["average"].lerp_(gradient, 1 - _MOMENTUM)
        return gradient.lerp(average, _MOMENTUM).to(self.dtype)


def _orthogonalised(stack: Tensor) -> Tensor:
    """[matrices, rows, columns] with each singular value moved close to 1."""
    if stack.shape[1] > stack.shape[2]:
        return _orthogonalised(stack.mT.contiguous()).mT
    a, b, c = _NEWTON_SCHULZ
    x: Tensor = stack / stack.norm(dim=(1, 2), keepdim=True).clamp(min=1e-7)
    for _ in range(_ITERATIONS):
        gram = x @ x.mT
        x = torch.baddbmm(x, torch.baddbmm(gram, gram, gram, beta=b, alpha=c), x, beta=a)
    return x
