"""Whether a set is a whole recipe, judged by what precedents of the same transformation nearly always hold.

Patent records often leave out the base or the solvent, so a model that imitates them does too.
"""

import numpy as np
from numpy.typing import NDArray

from ralign.chem.reagents import ROLES, Substance
from ralign.nn.blend import BROAD, votes
from ralign.nn.conditions import PADDING
from ralign.nn.neighbours import PrecedentIndex, Sets
from ralign.nn.ranking import Pool

PARTS = (*ROLES, "reagent")
"""A recipe's parts: each role, and any reagent at all. Water is no "solvent" here: it rarely serves alone."""

_USUAL_FOR_TRANSFORMATION = 0.75
_USUAL_WITH_REAGENT = 0.6
_PRIOR_ROWS = 4.0
_SAMPLE_ROWS = 4_000


class Completeness:
    def __init__(self, substances: list[Substance], precedents: PrecedentIndex) -> None:
        self._precedents = precedents
        # The spare last row is what padding reads.
        self._parts = np.zeros((len(substances) + 1, len(PARTS)), bool)
        self._priority = np.full(len(substances) + 1, len(ROLES))
        for token, substance in enumerate(substances):
            if substance.name != "water":
                self._priority[token] = ROLES.index(substance.role)
                self._parts[token, [PARTS.index(substance.role), -1]] = True, substance.role != "solvent"

    def offered(self, pool: Pool, allowed: NDArray[np.bool_] | bool = True) -> NDArray[np.bool_]:
        """The allowed candidates that are complete, or all the allowed ones if none is."""
        complete: NDArray[np.bool_] = ~self.missing(pool).any(axis=1) & allowed
        return complete if complete.any() else complete | allowed

    def missing(self, pool: Pool) -> NDArray[np.bool_]:
        """[candidates, PARTS]: the parts that each candidate lacks."""
        near, span = pool.neighbours.sets, pool.neighbours.transformation_rows
        near_parts = self._parts_of(near)
        usual = votes(pool.neighbours, BROAD) @ near_parts > _USUAL_FOR_TRANSFORMATION
        if (near[:, 0] != PADDING).sum() < _PRIOR_ROWS:
            usual[:] = False

        # What goes with a set's leading reagent: HATU needs a base, EDC may not. Near rows decide where they can.
        leads = pool.sets[np.arange(len(pool.sets)), self._priority[pool.sets].argmin(axis=1)]
        distinct, lead_of = np.unique(leads, return_inverse=True)
        wide = self._precedents.sets[span.start : span.stop : (span.stop - span.start) // _SAMPLE_ROWS + 1]
        wide_users, near_users = _users(wide, distinct), _users(near, distinct)
        prior = (wide_users @ self._parts_of(wide) + usual) / (wide_users.sum(axis=1, keepdims=True) + 1)
        shares = (near_users @ near_parts + _PRIOR_ROWS * prior) / (near_users.sum(axis=1, keepdims=True) + _PRIOR_ROWS)

        needed = (shares > _USUAL_WITH_REAGENT)[lead_of]
        # A set with no reagent of its own is held to the transformation's habits.
        has = self._parts_of(pool.sets)
        needed[~has[:, -1]] = usual
        needed[:, PARTS.index("catalyst")] |= usual[PARTS.index("catalyst")] & ~has[:, PARTS.index("reductant")]
        missing: NDArray[np.bool_] = needed & ~has
        return missing

    def _parts_of(self, sets: Sets) -> NDArray[np.bool_]:
        parts: NDArray[np.bool_] = np.logical_or.reduce(self._parts[sets], axis=1)
        return parts


def _users(sets: Sets, tokens: NDArray[np.int16]) -> NDArray[np.float32]:
    """[tokens, sets]: 1 where the set holds the token."""
    users: NDArray[np.float32] = np.logical_or.reduce(sets.T[None] == tokens[:, None, None], axis=1).astype(np.float32)
    return users
