"""Fitting the Gaussian process, and its errors on wells and reagents that it has not seen."""

from dataclasses import dataclass
from functools import cached_property

import pandas as pd
import torch
from torch import Tensor

from ralign.nn.kernel import Factor, Kernel, factors_of

_STEPS = 100
_WELLS_PER_STEP = 700
_LEARNING_RATE = 0.2


@dataclass(frozen=True)
class Process:
    kernel: Kernel
    factors: list[Factor]
    targets: Tensor
    inverse: Tensor
    """Of the covariance of the training wells."""

    @cached_property
    def weights(self) -> Tensor:
        """A prediction is the sum of these times the covariances with the training wells."""
        return self.inverse @ self.targets

    def left_out(self, factor: int | None = None) -> Tensor:
        """Each well's prediction from the others, or from those with another value of this factor.

        Exact for the fitted kernel, with no refit (Rasmussen and Williams 2006, section 5.4.2).
        """
        errors = self.weights / self.inverse.diagonal()
        if factor is not None:
            values = self.factors[factor].left
            for rows in torch.split(values.argsort(), values.bincount().tolist()):
                errors[rows] = self.targets[rows] - self.without(rows)
        return self.targets - errors

    def without(self, rows: Tensor) -> Tensor:
        """These wells' predictions from all the others."""
        errors: Tensor = torch.linalg.solve(self.inverse[rows.unsqueeze(1), rows], self.weights[rows])
        return self.targets[rows] - errors


def fit_process(wells: pd.DataFrame, targets: Tensor) -> Process:
    """Maximise the marginal likelihood of standardised targets."""
    factors = factors_of(wells, wells)
    kernel, random = Kernel(len(factors)), torch.Generator().manual_seed(0)
    optimiser = torch.optim.Adam(kernel.parameters())
    for step in range(_STEPS):
        # A dense corner of the plate shows interactions that as many scattered wells would not.
        draws = [torch.rand(len(factor.left_numbers), generator=random)[factor.left] for factor in factors]
        rows = torch.stack(draws).sum(dim=0).argsort()[:_WELLS_PER_STEP]
        covariance = _with_noise(kernel, [factor.among(rows) for factor in factors])
        inverse = _inverse(covariance.detach())
        weights = inverse @ targets[rows]
        # The likelihood's gradient with respect to the covariance is known, and quicker than autograd's.
        loss = (0.5 * (inverse - torch.outer(weights, weights)) * covariance).sum() + kernel.penalty()
        optimiser.zero_grad()
        torch.autograd.backward(loss)
        optimiser.param_groups[0]["lr"] = _LEARNING_RATE * min(1, 2 * (1 - step / _STEPS))
        optimiser.step()
    with torch.no_grad():
        return Process(kernel, factors, targets, _inverse(_with_noise(kernel, factors)))


def _with_noise(kernel: Kernel, factors: list[Factor]) -> Tensor:
    covariance: Tensor = kernel(factors)
    covariance.diagonal().add_(kernel.noise)
    return covariance


def _inverse(covariance: Tensor) -> Tensor:
    # Rounding in single precision can tip a smooth kernel on exact data below zero.
    floor = 1e-4 * covariance.diagonal().mean() * torch.eye(len(covariance))
    return torch.cholesky_inverse(torch.linalg.cholesky(covariance + floor))
