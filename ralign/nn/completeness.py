"""Whether a set is a whole recipe, judged by what precedents of the same transformation nearly always hold.

Patent records often leave out the base or the solvent, so a model that imitates them does too.
"""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from ralign.chem.reagents import ROLES, Substance
from ralign.nn.blend import BROAD, votes
from ralign.nn.conditions import PADDING
from ralign.nn.neighbours import PrecedentIndex, Sets
from ralign.nn.ranking import Pool

_ACTIVE = {"catalyst", "ligand", "coupling agent", "oxidant", "reductant", "other reagent"}
# A recipe's parts, each the roles that can fill it: every role alone, then three ever wider ideas of "a reagent".
_PARTS = [{role} for role in ROLES] + [_ACTIVE, _ACTIVE | {"acid"}, _ACTIVE | {"acid", "base"}]

_USUAL_FOR_TRANSFORMATION = 0.75
_USUAL_WITH_REAGENT = 0.6
_PRIOR_ROWS = 4.0

Mask = NDArray[np.bool_]


class Completeness:
    def __init__(self, substances: list[Substance], precedents: PrecedentIndex) -> None:
        self._precedents = precedents
        self._habits = lru_cache(maxsize=256)(self._count_habits)
        # The spare last entry is what padding reads.
        self._part_bits = np.zeros(len(substances) + 1, np.uint16)
        self._priority = np.full(len(substances) + 1, len(ROLES))
        for token, substance in enumerate(substances):
            if substance.name != "water":  # it rarely serves as the solvent alone
                self._priority[token] = ROLES.index(substance.role)
                self._part_bits[token] = sum(1 << i for i, roles in enumerate(_PARTS) if substance.role in roles)

    def is_complete(self, pool: Pool) -> Mask:
        near, span = pool.neighbours.sets, pool.neighbours.transformation_rows
        near_parts, has = self._parts_of(near), self._parts_of(pool.sets)
        usual = votes(pool.neighbours, BROAD) @ near_parts > _USUAL_FOR_TRANSFORMATION
        usual &= (near[:, 0] != PADDING).sum() >= _PRIOR_ROWS

        # What goes with a set's leading reagent: HATU needs a base, EDC may not. Near rows decide where they can.
        leads = pool.sets[np.arange(len(pool.sets)), self._priority[pool.sets].argmin(axis=1)]
        users, with_part = self._habits(span.start, span.stop)
        prior = (with_part[leads] + usual) / (users[leads, None] + 1)
        near_users = np.logical_or.reduce(near.T[:, None] == leads[:, None]).astype(np.float32)  # [candidates, near]
        shares = (near_users @ near_parts + _PRIOR_ROWS * prior) / (near_users.sum(axis=1)[:, None] + _PRIOR_ROWS)
        needed = shares > _USUAL_WITH_REAGENT
        # A set of solvents alone is held to the transformation's habits.
        needed[~has[:, -1]] = usual
        # Whatever leads, an amide coupling needs more than acid or base, and a Boc removal more than base.
        needed[:, len(ROLES) :] = usual[len(ROLES) :]
        return np.asarray(~(needed & ~has).any(axis=1))

    def _count_habits(self, first: int, end: int) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
        """The rows of a transformation that use each token [tokens], and those with each part [tokens, parts]."""
        sets = self._precedents.sets[first:end]
        rows, places = np.nonzero(sets != PADDING)
        tokens, size = sets[rows, places], len(self._part_bits)
        with_part = [np.bincount(tokens[has], minlength=size) for has in self._parts_of(sets)[rows].T]
        return np.bincount(tokens, minlength=size), np.stack(with_part, axis=1)

    def _parts_of(self, sets: Sets) -> Mask:
        bits = np.bitwise_or.reduce(self._part_bits[sets.T])
        return np.asarray(bits[:, None] >> np.arange(len(_PARTS), dtype=np.uint16) & 1, bool)


def narrowed(offered: Mask, preferred: Mask) -> Mask:
    """Only the preferred of the offered candidates, unless that leaves none."""
    return offered & preferred if (offered & preferred).any() else offered
