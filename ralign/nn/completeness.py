"""Whether a set is a whole recipe, judged by what precedents of the same transformation nearly always hold.

Patent records often leave out the base or the solvent, so a model that imitates them does too.
"""

from collections.abc import Iterable
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ralign.chem.alignment import Alignment
from ralign.chem.graph import elements_of
from ralign.chem.hazards import exclusions_for, is_excluded
from ralign.chem.reagents import ROLES, Substance
from ralign.nn.blend import BROAD, votes
from ralign.nn.features import Mask
from ralign.nn.neighbours import PrecedentIndex, Sets
from ralign.nn.ranking import Pool
from ralign.nn.sequence import PADDING

_ACTIVE = {"catalyst", "ligand", "coupling agent", "oxidant", "reductant", "other reagent"}
# A recipe's parts, each the roles that can fill it: every role alone, then three ever wider ideas of "a reagent".
_PARTS = [{role} for role in ROLES] + [_ACTIVE, _ACTIVE | {"acid"}, _ACTIVE | {"acid", "base"}]

_USUAL_FOR_TRANSFORMATION = 0.75
_USUAL_WITH_REAGENT = 0.6
_PRIOR_ROWS = 4.0

_INCOMPLETE = "No complete recipe was found: these lack a part that precedents nearly always have."
_UNSOUND = "Every recipe that was found is likely to attack another part of your substrate."


class _Habits(NamedTuple):
    """Of all the rows with one transformation."""

    users: NDArray[np.intp]  # [tokens]: how many use each token
    with_part: NDArray[np.intp]  # [tokens, parts]: how many of those have each part
    overall: NDArray[np.float64]  # [parts]: the share of rows with each part


class Completeness:
    def __init__(self, substances: list[Substance], precedents: PrecedentIndex) -> None:
        self._substances, self._precedents = substances, precedents
        self._elements = cache(lambda token: elements_of(substances[token].smiles))
        self._habits = lru_cache(maxsize=256)(self._count_habits)
        # The spare last entry is what padding reads.
        self._part_bits = np.zeros(len(substances) + 1, np.uint16)
        self._priority = np.full(len(substances) + 1, len(ROLES))
        for token, substance in enumerate(substances):
            if substance.name != "water":  # it rarely serves as the solvent alone
                self._priority[token] = ROLES.index(substance.role)
                self._part_bits[token] = sum(1 << i for i, roles in enumerate(_PARTS) if substance.role in roles)

    def offered(
        self, pool: Pool, alignment: Alignment, allowed: Mask | None = None, beside: Iterable[Substance] = ()
    ) -> tuple[Mask, list[str]]:
        """The allowed candidates that are sound and complete; or if none is, the next best and their faults.

        `beside` are substances that will be in the flask, but that the model does not know.
        """
        # A bromination needs bromine. Hydrogen and oxygen may come from air or work-up.
        needed = pool.unsourced_elements.difference({1, 8}, *(elements_of(each.smiles) for each in beside))
        has_elements = np.array([not (needed and needed.difference(*map(self._elements, s))) for s in pool.candidates])
        tests = [(has_elements, _INCOMPLETE), (self._has_usual_parts(pool), _INCOMPLETE)]
        if exclusions := exclusions_for(alignment):
            is_sound = [not is_excluded([self._substances[t] for t in s], exclusions) for s in pool.candidates]
            tests.insert(0, (np.array(is_sound), _UNSOUND))
        offered, faults = np.ones(len(pool.candidates), bool) if allowed is None else allowed, []
        for passes, fault in tests:
            if (offered & passes).any():
                offered = offered & passes
            elif fault not in faults:
                faults.append(fault)
        return offered, faults

    def _has_usual_parts(self, pool: Pool) -> Mask:
        near, span = pool.neighbours.sets, pool.neighbours.transformation_rows
        near_parts, has = self._parts_of(near), self._parts_of(pool.sets)
        users, with_part, overall = self._habits(span.start, span.stop)
        usual = votes(pool.neighbours, BROAD) @ near_parts > _USUAL_FOR_TRANSFORMATION
        # The nearest rows can all be one patent's, with the same part left out of each.
        usual |= overall > _USUAL_FOR_TRANSFORMATION
        usual &= (near[:, 0] != PADDING).sum() >= _PRIOR_ROWS

        # What goes with a set's leading reagent: HATU needs a base, EDC may not. Near rows decide where they can.
        leads = pool.sets[np.arange(len(pool.sets)), self._priority[pool.sets].argmin(axis=1)]
        prior = (with_part[leads] + usual) / (users[leads, None] + 1)
        near_users = np.logical_or.reduce(near.T[:, None] == leads[:, None]).astype(np.float32)  # [candidates, near]
        shares = (near_users @ near_parts + _PRIOR_ROWS * prior) / (near_users.sum(axis=1)[:, None] + _PRIOR_ROWS)
        needed = shares > _USUAL_WITH_REAGENT
        # A set of solvents alone is held to the transformation's habits.
        needed[~has[:, -1]] = usual
        # Whatever leads, an amide coupling needs more than acid or base, and a Boc removal more than base.
        needed[:, len(ROLES) :] = usual[len(ROLES) :]
        return np.asarray(~(needed & ~has).any(axis=1))

    def _count_habits(self, first: int, end: int) -> _Habits:
        sets = self._precedents.sets[first:end]
        parts = self._parts_of(sets)
        rows, places = np.nonzero(sets != PADDING)
        tokens, size = sets[rows, places], len(self._part_bits)
        with_part = np.stack([np.bincount(tokens[has], minlength=size) for has in parts[rows].T], axis=1)
        return _Habits(np.bincount(tokens, minlength=size), with_part, parts.sum(axis=0) / max(1, (places == 0).sum()))

    def _parts_of(self, sets: Sets) -> Mask:
        bits = np.bitwise_or.reduce(self._part_bits[sets.T])
        return np.asarray(bits[:, None] >> np.arange(len(_PARTS), dtype=np.uint16) & 1, bool)
