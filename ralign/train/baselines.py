"""What one can do without a network: popularity and a nearest-neighbour vote, on the model's own training rows."""

from collections import defaultdict
from itertools import product

import numpy as np

from ralign.nn.beam import Tokens
from ralign.nn.card import Vote
from ralign.nn.folder import ConditionsModel
from ralign.nn.neighbours import Neighbours, unpadded
from ralign.nn.ranking import Pool

_DEPTH = 10
_GRID = [
    Vote(neighbours=neighbours, power=power, product_share=share)
    for neighbours, power, share in product((50, 100), (4, 6, 8, 12), (0.6, 0.8, 0.9))
]


def most_popular(model: ConditionsModel) -> list[Tokens]:
    token_of = {name: token for token, (name, _, _) in enumerate(model.card.substances)}
    return [tuple(sorted(token_of[name] for name in names)) for names in model.card.popular_sets]


def popular_for_centre(model: ConditionsModel, pools: list[Pool]) -> list[list[Tokens]]:
    rankings: dict[tuple[int, int], list[Tokens]] = {}
    spans = [(pool.neighbours.transformation_rows.start, pool.neighbours.transformation_rows.stop) for pool in pools]
    for first, end in set(spans):
        sets, counts = np.unique(model.precedents.sets[first:end], axis=0, return_counts=True)
        commonest = unpadded(sets[np.argsort(-counts, kind="stable")[: _DEPTH + 1]])
        rankings[first, end] = filled(commonest, most_popular(model))
    return [rankings[span] for span in spans]


def nearest_neighbours(model: ConditionsModel, pools: list[Pool]) -> list[list[Tokens]]:
    popular = most_popular(model)
    return [filled(voted(p.neighbours, unpadded(p.neighbours.sets), model.card.vote), popular) for p in pools]


def tuned_vote(pools: list[Pool], truths: list[Tokens | None]) -> Vote:
    """The settings with the best top-1 on these rows."""
    rows = [(pool.neighbours, unpadded(pool.neighbours.sets), truth) for pool, truth in zip(pools, truths, strict=True)]
    return max(_GRID, key=lambda vote: sum(voted(near, sets, vote)[:1] == [truth] for near, sets, truth in rows))


def voted(neighbours: Neighbours, sets: list[Tokens], vote: Vote) -> list[Tokens]:
    similarity = neighbours.similarity(vote.product_share)
    weights = (similarity**vote.power).tolist()
    tally: dict[Tokens, float] = defaultdict(float)
    for i in np.argsort(-similarity, kind="stable")[: vote.neighbours].tolist():
        tally[sets[i]] += weights[i]
    return sorted(filter(None, tally), key=lambda tokens: -tally[tokens])


def filled(ranking: list[Tokens], popular: list[Tokens]) -> list[Tokens]:
    return list(dict.fromkeys(filter(None, ranking + popular)))[:_DEPTH]
