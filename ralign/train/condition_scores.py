"""A conditions model scored on recorded reactions, beside its baselines (paper, tables 1 and 2)."""

from collections.abc import Iterable

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ralign.chem.labels import Label
from ralign.chem.mapping import quick_alignment
from ralign.chem.reagents import Substance
from ralign.nn.beam import Tokens
from ralign.nn.card import ALL_ROWS, NO_PRECEDENT, SHOWN, UNLIKE, WHOLE_SET, Evaluation, Slice
from ralign.nn.completeness import Completeness
from ralign.nn.features import Mask
from ralign.nn.folder import ConditionsModel
from ralign.nn.ranking import QUICK_RANKS, WIDER, Pool, gather
from ralign.nn.situation import situation_of
from ralign.progress import Progress
from ralign.train import baselines
from ralign.train.calibration import fit_blend, shown_tokens
from ralign.train.dataset import Dataset
from ralign.train.metrics import RANKS, calibration_error, first_hits, top_k

_NOVEL_BELOW = 0.6
_ANALOGUE_FROM = 0.8
_PARTS = {
    "catalyst": {"catalyst", "ligand"},
    "solvents": {"solvent"},
    "reagents": {"coupling agent", "oxidant", "reductant", "other reagent", "acid", "base"},
}


def calibrate(model: ConditionsModel, validation: Dataset, progress: Progress) -> None:
    """Fit the blend and tune the baseline on these rows, and put their scores on the card."""
    validation = with_agents(validation)
    if len(validation.rows):
        pools = gather(model, validation.graphs, progress=progress)
        truths = [_tokens_of(label, model) for label in validation.rows["label"]]
        fit_blend(model.blend, pools, truths)
        model.card.vote = baselines.tuned_vote(pools, truths)
        model.card.evaluations = {"val": score(model, validation, pools)}


def with_agents(dataset: Dataset) -> Dataset:
    """Without the rows that have no agent left after cleaning."""
    return dataset.where(dataset.rows["label"].map(lambda label: label != frozenset()))


def score(model: ConditionsModel, dataset: Dataset, pools: list[Pool]) -> Evaluation:
    refused = dataset.refused[dataset.refused["agents"] != ""]
    labels: list[Label | None] = list(dataset.rows["label"])
    probabilities = [pool.probabilities(model.blend) for pool in pools]
    rankings, first_chances = _rankings(model, dataset, pools, probabilities)

    # Refused rows follow the others, as misses of every method.
    is_recorded = np.append(~dataset.rows["is_copy"], np.ones(len(refused), bool))
    situations = np.array([situation_of(pool.neighbours) for pool in pools] + [None] * len(refused))
    nearest = np.array([pool.neighbours.similarity().max(initial=0) for pool in pools] + [0] * len(refused))
    slices = {
        ALL_ROWS: is_recorded,
        "novel products": is_recorded & (pd.concat([dataset.rows, refused])["similarity"] < _NOVEL_BELOW).to_numpy(),
        "close analogues": is_recorded & (nearest >= _ANALOGUE_FROM),
        "reagent not drawn": ~is_recorded,
        NO_PRECEDENT: is_recorded & (situations == NO_PRECEDENT),
        UNLIKE: is_recorded & (situations == UNLIKE),
    }
    hits = {
        part: {
            method: np.append(_hits(model, ranked, labels, _PARTS.get(part)), [np.inf] * len(refused))
            for method, ranked in rankings.items()
        }
        for part in (WHOLE_SET, *_PARTS)
    }

    def scores(name: str, chosen: NDArray[np.bool_]) -> Slice:
        parts = hits if name in (ALL_ROWS, "novel products") else [WHOLE_SET]
        accuracy = {part: {method: top_k(found[chosen]) for method, found in hits[part].items()} for part in parts}
        return Slice(rows=int(chosen.sum()), accuracy=accuracy)

    recorded = np.flatnonzero(~dataset.rows["is_copy"])
    first = [first_chances[i] for i in recorded]
    stated, used = [], []
    for i in recorded:
        if (label := labels[i]) is not None:
            tokens = shown_tokens(pools[i], probabilities[i])
            stated += pools[i].usage(model.blend, probabilities[i], [[token] for token in tokens])
            used += [model.substances[token] in label for token in tokens]
    return Evaluation(
        inexpressible=sum(labels[i] is None for i in recorded),
        unreadable=len(refused),
        slices={name: scores(name, chosen) for name, chosen in slices.items() if chosen.any()},
        calibration_error={
            "first suggestion": calibration_error(first, list(hits[WHOLE_SET][SHOWN][recorded] == 1)),
            "components": calibration_error(stated, used),
        },
    )


def _rankings(
    model: ConditionsModel, dataset: Dataset, pools: list[Pool], probabilities: list[NDArray[np.float64]]
) -> tuple[dict[str, list[list[Tokens]]], list[float]]:
    """Each method's lists, filled from the wider search as users' are; and the probability of the first shown."""

    def ranked(pool: Pool, scores: NDArray[np.floating], offered: Mask | None = None) -> dict[Tokens, float]:
        order = np.argsort(-scores, kind="stable")
        return {pool.candidates[i]: float(scores[i]) for i in order if offered is None or offered[i]}

    completeness, wider = (
        Completeness(model.substances, model.precedents),
        gather(model, dataset.graphs, widening=WIDER),
    )
    shown, blended, alone, first_chances = [], [], [], []
    for text, pool, chances, wide in zip(dataset.rows["reaction"], pools, probabilities, wider, strict=True):
        alignment, wide_chances = quick_alignment(text), wide.probabilities(model.blend)
        offered, faults = completeness.offered(pool, alignment)
        more = ranked(wide, wide_chances, completeness.offered(wide, alignment)[0])
        first = more if faults else ranked(pool, chances, offered)
        shown.append(baselines.filled(list(first)[:QUICK_RANKS], list(more)))
        first_chances.append(next(iter(first.values())))
        blended.append(baselines.filled(list(ranked(pool, chances))[:QUICK_RANKS], list(ranked(wide, wide_chances))))
        alone.append(list(ranked(wide, wide.evidence.sets[:, 0]))[: max(RANKS)])
    return {
        SHOWN: shown,
        "RAlign": blended,
        "network alone": alone,
        "nearest neighbours": baselines.nearest_neighbours(model, pools),
        "most popular for the centre": baselines.popular_for_centre(model, pools),
        "most popular": [baselines.most_popular(model)] * len(pools),
    }, first_chances


def _hits(
    model: ConditionsModel, rankings: list[list[Tokens]], labels: list[Label | None], roles: set[str] | None
) -> NDArray[np.float64]:
    """Compare whole sets, or only their substances of these roles. Having none of them is an answer too."""

    def part(substances: Iterable[Substance]) -> frozenset[str]:
        return frozenset(substance.smiles for substance in substances if roles is None or substance.role in roles)

    distinct = {tokens for ranking in rankings for tokens in ranking}
    parts = {tokens: part(model.substances[token] for token in tokens) for tokens in distinct}
    truths = [None if label is None else part(label) for label in labels]
    return first_hits([[parts[tokens] for tokens in ranking] for ranking in rankings], truths)


def _tokens_of(label: Label | None, model: ConditionsModel) -> Tokens | None:
    is_known = label is not None and label <= model.tokens.keys()
    return tuple(sorted(model.tokens[substance] for substance in label or ())) if is_known else None
