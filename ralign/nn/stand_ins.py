"""Measured reagents that stand in for a new one.

A network that has met twenty ligands fits them all, and makes of a new structure what it likes. So it is asked about
the most similar measured ones instead, and its answers are interpolated by ordinary kriging.
"""

from collections.abc import Mapping
from functools import lru_cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from ralign.chem.descriptors import similarities

WELL, SHARE = "well stood in for", "share of the well"

_MOST_PER_WELL = 32
_NUGGET = 0.01


def with_stand_ins(
    wells: pd.DataFrame, known: Mapping[str, list[str]], is_new: Mapping[str, NDArray[np.bool_]]
) -> pd.DataFrame:
    """Rows with `known` reagents only. Each has its WELL's place and a SHARE, and a well's shares add up to one."""
    rows = wells.reset_index(drop=True).assign(**{WELL: np.arange(len(wells)), SHARE: 1.0})
    new_roles = np.sum([np.zeros(len(wells), int), *(is_new[role] for role in known)], axis=0)
    counts = (_MOST_PER_WELL ** (1 / new_roles.clip(min=1)) + 1e-9).astype(int)
    for role, options in known.items():
        if not is_new[role].any():
            continue
        places, measured = rows[WELL].to_numpy(), tuple(options)
        choices = [
            _shares(cell, measured, count) if new else {cell: 1.0}
            for cell, new, count in zip(rows[role], is_new[role][places], counts[places].tolist(), strict=True)
        ]
        rows = rows.iloc[np.repeat(np.arange(len(rows)), list(map(len, choices)))].copy()
        rows[role] = [cell for choice in choices for cell in choice]
        rows[SHARE] *= [share for choice in choices for share in choice.values()]
    return rows


@lru_cache(maxsize=1024)
def _shares(cell: str, known: tuple[str, ...], most: int) -> dict[str, float]:
    likeness = similarities([cell], list(known)).mean(axis=0)[0]
    nearest = np.argsort(-likeness, kind="stable")[:most]
    chosen = [known[place] for place in nearest]
    # The last row and column hold the sum of the shares at one.
    system = np.pad(
        similarities(chosen, chosen).mean(axis=0) + _NUGGET * np.eye(len(chosen)), (0, 1), constant_values=1
    )
    system[-1, -1] = 0
    shares = np.linalg.solve(system, np.append(likeness[nearest], 1))[:-1]
    return dict(zip(chosen, shares.tolist(), strict=True))
