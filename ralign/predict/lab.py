"""What a lab's own results say about a recipe: one that worked on a close analogue rises, one that failed falls."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

import numpy as np

from ralign.chem.reagents import Substance, in_reading_order
from ralign.nn.collection import LabRecord, stored_collection
from ralign.nn.features import Graphs
from ralign.nn.fingerprints import fingerprints_of
from ralign.nn.situation import CLOSE
from ralign.predict.answer import Precedent

_USEFUL_YIELD = 30.0
_MOST_SHIFT = 10.0  # in log probability: enough for a success on this very reaction to lift any recipe to the top
_MOST_ADDED = 12


@dataclass(frozen=True)
class LabEvidence:
    records: Sequence[LabRecord] = ()
    """Nearest first, and of equally near ones the best first."""

    @property
    def is_close(self) -> bool:
        return bool(self.records) and self.records[0].similarity >= CLOSE

    def successes(self) -> list[frozenset[Substance]]:
        worked = (
            each.agents for each in self.records if each.similarity >= CLOSE and each.yield_percent > _USEFUL_YIELD
        )
        return list(dict.fromkeys(filter(None, worked)))[:_MOST_ADDED]

    def shift(self, recipe: Collection[Substance]) -> float:
        """To the recipe's log probability. A record that shares only some of its components counts for much less."""
        close, members = [each for each in self.records if each.similarity >= CLOSE], frozenset(recipe)
        if not close:
            return 0.0
        overlap = np.array([len(members & each.agents) / len(members | each.agents) for each in close])
        weights = overlap**4 * np.array([each.similarity for each in close]) ** 1.5
        yields = np.array([each.yield_percent for each in close])
        outcomes = (yields - _USEFUL_YIELD) / np.where(yields < _USEFUL_YIELD, _USEFUL_YIELD, 100 - _USEFUL_YIELD)
        # The best match sets the size. Its outcome is averaged with those of matches nearly as good.
        votes = (weights / max(weights.max(), 1e-9)) ** 3
        return float(_MOST_SHIFT * weights.max() * (votes @ outcomes) / max(votes.sum(), 1e-9))

    def yields_with(self, recipe: Collection[Substance]) -> tuple[int, ...]:
        same = (each for each in self.records if each.similarity >= CLOSE and each.agents == frozenset(recipe))
        return tuple(sorted(int(each.yield_percent) for each in same))

    def precedents(self, count: int) -> tuple[Precedent, ...]:
        """Where more are as near as can be shown, the best and the worst of them."""
        tied = [each for each in self.records if each.similarity == self.records[0].similarity]
        chosen = (
            [*tied[: count - count // 3], *tied[len(tied) - count // 3 :]]
            if len(tied) > count
            else self.records[:count]
        )
        return tuple(
            Precedent(
                each.collection.precedents.record(each.row).reaction,
                each.similarity,
                in_reading_order(each.agents),
                int(each.yield_percent),
                None,
                each.collection.name,
            )
            for each in chosen
        )


def lab_evidence(collections: Sequence[str], graphs: Graphs) -> list[LabEvidence]:
    if not collections:
        return [LabEvidence()] * len(graphs)
    prints = fingerprints_of(graphs)
    found = zip(*(stored_collection(name).search(prints) for name in collections), strict=True)
    joined = ([record for records in parts for record in records] for parts in found)
    return [LabEvidence(sorted(records, key=lambda r: (-r.similarity, -r.yield_percent))) for records in joined]
