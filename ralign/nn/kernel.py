"""A Gaussian process over wells: the fingerprint model that the networks are blended with.

A well is one value for each factor: the reactants, each role and each number. The kernel is a sum of T products
over the factors, each a learnt mixture of fixed similarities between that factor's values. So it learns how much each
factor matters alone, in pairs and all together, and what makes two ligands alike.
"""

from typing import NamedTuple

import numpy as np
import pandas as pd
import torch
from torch import Tensor, nn

from ralign.chem.descriptors import DESCRIPTORS, FEATURE_SETS, describe, similarities

MAX_WELLS = 7_000
"""Memory grows with the square of the wells, and time with the cube."""

_TERMS = 2
_NUMBER_SCALES = (0.5, 0.75, 1.0, 1.5, 2.5, 4.0)  # as many as FEATURE_SETS; in standard deviations
_RELEVANCE = -1.5
_LEAST_NOISE = 1e-3
_ROWS_PER_CHUNK = 512


class Factor(NamedTuple):
    """One factor of two lists of wells, which hold m and n distinct values of it."""

    left: Tensor  # [wells]: each well's value, as a place among the m
    right: Tensor
    similarities: Tensor  # [2 + FEATURE_SETS, m, n]: constant, identity, then the graded ones
    left_numbers: Tensor  # [m, DESCRIPTORS]
    right_numbers: Tensor

    def among(self, rows: Tensor) -> "Factor":
        """For a list of wells against itself: the same of only some wells."""
        values, places = torch.unique(self.left[rows], return_inverse=True)
        numbers = self.left_numbers[values]
        return Factor(places, places, self.similarities[:, values.unsqueeze(1), values], numbers, numbers)


def factors_of(wells: pd.DataFrame, known: pd.DataFrame) -> list[Factor]:
    """One for each column of `known`, the training wells, which also set the scale of each number."""
    factors = []
    for name, column in known.items():
        (left, ours), (right, theirs) = pd.factorize(wells[name]), pd.factorize(column)
        if pd.api.types.is_float_dtype(column):
            gaps = np.subtract.outer(ours.to_numpy(), theirs.to_numpy()) / max(column.std(ddof=0), 1e-9)
            graded = np.stack([np.exp(-0.5 * (gaps / scale) ** 2) for scale in _NUMBER_SCALES])
            numbers = [np.zeros((len(values), DESCRIPTORS)) for values in (ours, theirs)]
        else:
            graded = similarities(list(ours), list(theirs))
            numbers = [np.stack([describe(each).numbers for each in values]) for values in (ours, theirs)]
            numbers = [(each - numbers[1].mean(axis=0)) / (numbers[1].std(axis=0) + 0.05) for each in numbers]
        same = theirs.get_indexer(ours)[:, None] == np.arange(len(theirs))
        table = np.concatenate([np.stack([np.ones_like(same), same]), graded], dtype=np.float32)
        floats = (torch.from_numpy(each).float() for each in (table, *numbers))
        factors.append(Factor(torch.from_numpy(left), torch.from_numpy(right), *floats))
    return factors


class Kernel(nn.Module):
    def __init__(self, factors: int) -> None:
        super().__init__()
        mixture = 0.3 * torch.randn(factors, _TERMS, FEATURE_SETS + 3, generator=torch.Generator().manual_seed(0))
        mixture[:, :, 0] += torch.linspace(2.5, 1.5, _TERMS)  # one term starts smooth, the other rough
        self.mixture = nn.Parameter(mixture)
        self.relevance = nn.Parameter(torch.full((factors, DESCRIPTORS), _RELEVANCE))
        self.log_scales = nn.Parameter(torch.full((_TERMS,), 1 / _TERMS).log())
        self.log_noise = nn.Parameter(torch.tensor(-3.0))

    @property
    def noise(self) -> Tensor:
        return self.log_noise.exp() + _LEAST_NOISE

    def penalty(self) -> Tensor:
        """The negative log prior."""
        return 0.1 * self.mixture[:, :, 1:].square().sum() + 0.5 * (self.relevance - _RELEVANCE).square().sum()

    def forward(self, factors: list[Factor]) -> Tensor:
        """The covariance, [left wells, right wells]."""
        tables = []
        for factor, mixture, relevance in zip(factors, self.mixture.softmax(dim=2), self.relevance.exp(), strict=True):
            left, right = factor.left_numbers * relevance, factor.right_numbers * relevance
            squared = left.square().sum(dim=1, keepdim=True) + right.square().sum(dim=1) - 2 * left @ right.T
            table = torch.einsum("tk,kij->tij", mixture[:, :-1], factor.similarities)
            table = table + mixture[:, -1, None, None] * (-0.5 * squared).exp()
            tables.append(table.transpose(0, 1).index_select(2, factor.right).contiguous())  # [m, T, right wells]
        parts = []
        for rows in torch.split(torch.arange(len(factors[0].left)), _ROWS_PER_CHUNK):
            product = self.log_scales.exp().unsqueeze(1)
            for factor, table in zip(factors, tables, strict=True):
                product = product * table.index_select(0, factor.left[rows])
            parts.append(product.sum(dim=1))
        return torch.cat(parts)
