"""Fitting the blend on validation rows, by the likelihood of what was recorded."""

from collections.abc import Callable

import numpy as np
import torch
from numpy.typing import NDArray
from torch import Tensor, nn
from torch.nn import functional

from ralign.nn.beam import Tokens
from ralign.nn.blend import Blend, component_shares
from ralign.nn.ranking import Pool

# A Gaussian prior on the corrections. It is not scaled by the rows, so few rows leave the network as it is.
_PRIOR = 3.0
_SUGGESTIONS_SHOWN = 5


def fit_blend(blend: Blend, pools: list[Pool], truths: list[Tokens | None]) -> None:
    """A truth is None where it holds a substance that the model lacks."""
    with torch.random.fork_rng(devices=[]):
        torch.manual_seed(0)
        blend.load_state_dict(Blend().state_dict())
    sets = nn.utils.rnn.pad_sequence([torch.from_numpy(pool.evidence.sets) for pool in pools], batch_first=True)
    context = torch.from_numpy(np.stack([pool.evidence.pool for pool in pools]))
    none = sets.shape[1]
    is_padding = torch.arange(none + 1) >= torch.tensor([len(pool.candidates) for pool in pools]).unsqueeze(1)
    is_padding[:, none] = False
    pairs = list(zip(pools, truths, strict=True))
    targets = torch.tensor([p.candidates.index(truth) if truth in p.candidates else none for p, truth in pairs])
    _minimise(
        lambda: functional.cross_entropy(blend(sets, context).masked_fill(is_padding, -1e4), targets, reduction="sum"),
        [blend.hidden, blend.correction, blend.none],
    )

    shares, used = [], []
    for pool, truth in pairs:
        if truth is not None:
            probabilities = pool.probabilities(blend)
            tokens = shown_tokens(pool, probabilities)
            shares.append(component_shares([[token] for token in tokens], pool.sets, probabilities, pool.neighbours))
            used += [float(token in truth) for token in tokens]
    if used:
        inputs, outcomes = torch.from_numpy(np.concatenate(shares)), torch.tensor(used)
        _minimise(
            lambda: functional.binary_cross_entropy_with_logits(
                blend.component_logits(inputs), outcomes, reduction="sum"
            ),
            [blend.component],
        )


def shown_tokens(pool: Pool, probabilities: NDArray[np.float64]) -> list[int]:
    """The substances that a user meets in the first suggestions."""
    return sorted({token for i in np.argsort(-probabilities)[:_SUGGESTIONS_SHOWN] for token in pool.candidates[i]})


def _minimise(loss: Callable[[], Tensor], layers: list[nn.Module]) -> None:
    weights = [weight for layer in layers for weight in layer.parameters()]
    optimiser = torch.optim.LBFGS(weights, max_iter=150, history_size=20, line_search_fn="strong_wolfe")

    def objective() -> Tensor:
        optimiser.zero_grad()
        value = loss() + _PRIOR * torch.stack([weight.square().sum() for weight in weights]).sum()
        torch.autograd.backward(value)
        return value

    optimiser.step(objective)  # type: ignore[no-untyped-call]
