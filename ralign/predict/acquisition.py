"""Batch Bayesian optimisation over a list of options, with a GPyTorch Gaussian process.

The kernel is a Matérn 5/2 on a distance that adds up over the factors. Between two reagents it is part "not the
same", part fingerprint and part descriptors; each factor has a length scale for each part.
"""

from typing import NamedTuple

import gpytorch
import numpy as np
import pandas as pd
import torch
from numpy.typing import NDArray
from torch import Tensor

from ralign.chem.descriptors import describe, similarities

_STEPS, _SAMPLES = 60, 1_000
_MOST_JOINTLY = 1_000
_NORMAL_90 = 1.645
_LEAST_SPREAD = 10.0  # points of yield: a plate of zeros does not show that nothing works


class Choice(NamedTuple):
    options: list[int]
    """In the order in which they were chosen."""
    mean: NDArray[np.float64]
    reach: NDArray[np.float64]
    """Half the 90% interval of a measurement."""


class _Distance(gpytorch.kernels.Kernel):
    """Its inputs are, for each factor, the number of a well's value."""

    def __init__(self, tables: list[Tensor]) -> None:
        super().__init__()
        self.tables = tables  # for each factor: [parts, values, values] of squared distances, about 1 on average
        self.log_weights = torch.nn.Parameter(torch.zeros(len(tables), 3))
        self.register_prior("weights", gpytorch.priors.NormalPrior(0.0, 1.0), lambda kernel: kernel.log_weights)

    def forward(self, first: Tensor, second: Tensor, diag: bool = False, **_: object) -> Tensor:
        left, right = (first.long(), second.long()) if diag else (first.long().unsqueeze(1), second.long())
        weights = self.log_weights.exp() / len(self.tables)
        squared = sum(
            torch.einsum("p,pij->ij", weights[f, : len(table)] / len(table), table)[left[..., f], right[..., f]]
            for f, table in enumerate(self.tables)
        )
        distance = (5 * torch.as_tensor(squared) + 1e-12).sqrt()
        return (1 + distance + distance**2 / 3) * (-distance).exp()


class _Process(gpytorch.models.ExactGP):
    def __init__(self, inputs: Tensor, targets: Tensor, tables: list[Tensor]) -> None:
        noise = gpytorch.priors.LogNormalPrior(-3.0, 1.0)
        super().__init__(inputs, targets, gpytorch.likelihoods.GaussianLikelihood(noise_prior=noise))
        self.mean = gpytorch.means.ConstantMean()
        scale = gpytorch.priors.LogNormalPrior(0.5, 0.5)
        self.covariance = gpytorch.kernels.ScaleKernel(_Distance(tables), outputscale_prior=scale)
        self.likelihood.noise, self.covariance.outputscale = 0.05, 1.5

    def forward(self, inputs: Tensor) -> gpytorch.distributions.MultivariateNormal:
        return gpytorch.distributions.MultivariateNormal(self.mean(inputs), self.covariance(inputs))


def choose(done: pd.DataFrame, values: NDArray[np.float64], options: pd.DataFrame, count: int) -> Choice:
    """The options that together promise the highest best value (greedy Monte Carlo q-EI).

    The frames have the same columns: SMILES, or numbers. `values` are yields in percent.
    """
    inputs, tables = _encoded(pd.concat([done, options]))
    centre, spread = float(values.mean()), max(float(values.std()), _LEAST_SPREAD)
    targets = torch.from_numpy((values - centre) / spread)
    process = _Process(inputs[: len(done)], targets, tables).double()
    with gpytorch.settings.fast_computations(False, False, False), gpytorch.settings.debug(False):
        likelihood = gpytorch.mlls.ExactMarginalLogLikelihood(process.likelihood, process)
        optimiser = torch.optim.Adam(process.parameters(), 0.1)
        for _ in range(_STEPS):
            optimiser.zero_grad()
            (-likelihood(process(inputs[: len(done)]), targets)).backward()
            optimiser.step()
        process.eval().requires_grad_(False)
        parts = [process(part) for part in torch.split(inputs[len(done) :], _MOST_JOINTLY)]
        mean, variance = torch.cat([each.mean for each in parts]), torch.cat([each.variance for each in parts])
        short = (mean + 2 * variance.sqrt()).argsort(descending=True, stable=True)[: max(_MOST_JOINTLY, 2 * count)]
        noise = torch.randn(_SAMPLES, len(short), generator=torch.Generator().manual_seed(0), dtype=torch.float64)
        draws = process(inputs[len(done) :][short]).rsample(base_samples=noise)  # [samples, options]
    best, is_open, chosen = targets.max().expand(_SAMPLES), torch.ones(len(short), dtype=torch.bool), []
    for _ in range(count):
        # Once no draw improves, the mean decides.
        gains = (draws - best.unsqueeze(1)).relu().mean(dim=0) + 1e-6 * mean[short]
        pick = int(gains.masked_fill(~is_open, -torch.inf).argmax())
        best, is_open[pick] = torch.maximum(best, draws[:, pick]), False
        chosen.append(int(short[pick]))
    reach = _NORMAL_90 * spread * (variance + process.likelihood.noise).sqrt()
    return Choice(chosen, (centre + spread * mean[chosen]).numpy(), reach[chosen].numpy())


def _encoded(wells: pd.DataFrame) -> tuple[Tensor, list[Tensor]]:
    codes, tables = [], []
    for name in [name for name in wells if wells[name].nunique() > 1] or wells.columns[:1]:
        numbers, values = pd.factorize(wells[name])
        if pd.api.types.is_float_dtype(values):
            parts = [np.subtract.outer(values.to_numpy(), values.to_numpy()) ** 2 / 2]
        else:
            described = np.stack([describe(each).numbers for each in values]).astype(float)
            described = described / (described.std(axis=0) + 0.1)
            lengths = (described**2).sum(axis=1)
            gaps = (np.add.outer(lengths, lengths) - 2 * described @ described.T).clip(min=0)
            parts = [1 - np.eye(len(values)), 1 - similarities(list(values), list(values)).mean(axis=0), gaps]
        codes.append(numbers)
        tables.append(torch.from_numpy(np.stack([part / max(part.mean(), 1e-9) for part in parts], dtype=float)))
    return torch.from_numpy(np.stack(codes, axis=1)).double(), tables
