"""A generation model scored on raw agents by the paper's metric (appendix B.2), beside its baselines."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress

import numpy as np
from numpy.typing import NDArray

from ralign.chem.agent_order import whole_molecules
from ralign.errors import ReactionError
from ralign.nn.card import ALL_ROWS, WHOLE_SET, Evaluation, Slice
from ralign.nn.folder import GenerationModel
from ralign.nn.generation import Generated, generate
from ralign.nn.neighbours import unpadded
from ralign.progress import Progress
from ralign.train import baselines
from ralign.train.calibration import fit_blend
from ralign.train.dataset import Dataset, numbered
from ralign.train.metrics import RANKS, calibration_error, top_k

RANKED, DECODER = "RAlign", "SMILES decoder alone"

_MOST_VAL_ROWS = 3_000


def raw_label(agents: str, traits: int) -> frozenset[str] | None:
    """The recorded agents with nothing cleaned away; None if one is not a structure."""
    with suppress(ReactionError):
        return whole_molecules(filter(None, agents.split(".")))
    return None


def recorded(dataset: Dataset) -> Dataset:
    """The rows with agents, as the table has them."""
    return dataset.where(~dataset.rows["is_copy"] & (dataset.rows["agents"] != ""))


def calibrate(model: GenerationModel, validation: Dataset, progress: Progress) -> None:
    """Fit the blend and tune the baseline on a sample of these rows."""
    validation = recorded(validation)
    validation = validation.where(validation.rows.index % (len(validation.rows) // _MOST_VAL_ROWS + 1) == 0)
    if len(validation.rows):
        results = generate(model, validation.graphs, progress)
        pools, truths = [each.pool for each in results], [t or None for t in numbered(validation, model.numbers)]
        fit_blend(model.blend, pools, truths)
        model.card.vote = baselines.tuned_vote(pools, truths)
        model.card.evaluations = {"val": _scored(model, validation, results)}


def score(model: GenerationModel, dataset: Dataset, progress: Progress) -> Evaluation:
    return _scored(model, dataset, generate(model, dataset.graphs, progress))


def hits_of(model: GenerationModel, dataset: Dataset, results: list[Generated]) -> dict[str, NDArray[np.float64]]:
    """By method, the rank of the first set that any row with the same reaction records."""
    truths = defaultdict(set)
    for reaction, label in zip(dataset.rows["reaction"], dataset.rows["label"], strict=True):
        truths[reaction].add(_fragments(label or ()))
    card, hits = model.card, defaultdict(list)
    for reaction, result in zip(dataset.rows["reaction"], results, strict=True):
        near = result.pool.neighbours
        voted = [[card.molecules[n] for n in each] for each in baselines.voted(near, unpadded(near.sets), card.vote)]
        rankings: dict[str, Iterable[Iterable[str]]] = {
            RANKED: [result.molecules[i] for i in np.argsort(-result.pool.probabilities(model.blend), kind="stable")],
            DECODER: result.molecules[: result.spelled],
            "nearest neighbours": voted + card.popular_sets,
            "most popular": card.popular_sets,
        }
        for method, ranking in rankings.items():
            distinct = list(dict.fromkeys(map(_fragments, ranking)))[: max(RANKS)]
            hits[method].append(next((k for k, each in enumerate(distinct, 1) if each in truths[reaction]), np.inf))
    return {method: np.array(ranks, float) for method, ranks in hits.items()}


def _scored(model: GenerationModel, dataset: Dataset, results: list[Generated]) -> Evaluation:
    hits, refused = hits_of(model, dataset, results), int((dataset.refused["agents"] != "").sum())
    accuracy = {method: top_k(np.append(ranks, [np.inf] * refused)) for method, ranks in hits.items()}
    first = [float(each.pool.probabilities(model.blend).max()) for each in results]
    return Evaluation(
        inexpressible=int(dataset.rows["label"].isna().sum()),
        unreadable=refused,
        slices={ALL_ROWS: Slice(rows=len(results) + refused, accuracy={WHOLE_SET: accuracy})},
        calibration_error={"first suggestion": calibration_error(first, list(hits[RANKED] == 1))},
    )


def _fragments(molecules: Iterable[str]) -> frozenset[str]:
    return frozenset(fragment for smiles in molecules for fragment in smiles.split("."))
