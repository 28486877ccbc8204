"""For a library made in parallel: the few recipes that together serve the most rows."""

from array import array
from collections import defaultdict
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

_RECIPES = 5


class Recipe(NamedTuple):
    names: str
    new_rows: int
    """That have it among their suggestions, and none of the recipes before it."""
    rows_so_far: int


class Cover:
    def __init__(self) -> None:
        self._rows = 0
        self._users: dict[str, array[int]] = defaultdict(lambda: array("i"))

    def add(self, suggestions: Iterable[str]) -> None:
        for names in suggestions:
            self._users[names].append(self._rows)
        self._rows += 1

    def best(self) -> list[Recipe]:
        """Greedy: each is the recipe that adds the most rows. A tie goes to the higher-ranked suggestion."""
        is_open, chosen = np.ones(self._rows, bool), list[Recipe]()
        while len(chosen) < _RECIPES:
            gains = {names: int(is_open[rows].sum()) for names, rows in self._users.items()}
            names = max(gains, key=gains.__getitem__, default=None)
            if names is None or not gains[names]:
                break
            is_open[self._users[names]] = False
            chosen.append(Recipe(names, gains[names], self._rows - int(is_open.sum())))
        return chosen
