"""Temperatures, times and concentrations, in whatever unit a title or a cell gives them."""

import re
from functools import lru_cache
from typing import NamedTuple


class Unit(NamedTuple):
    quantity: str
    size: float = 1.0
    zero: float = 0.0
    """Both in °C, h or M."""


_TITLES = {"temperature": r"temp|°|\bdeg", "time": r"time|duration", "concentration": r"conc|molarity"}
_SPELLINGS = {
    Unit("temperature"): "c oc deg degc degrees celsius",
    Unit("temperature", 1, -273.15): "k kelvin",
    Unit("temperature", 5 / 9, -160 / 9): "f degf",
    Unit("time"): "h hr hrs hour hours",
    Unit("time", 1 / 60): "m min mins minute minutes",
    Unit("time", 1 / 3600): "s sec second seconds",
    Unit("time", 24): "d day days",
    Unit("concentration"): "m mol/l molar",
    Unit("concentration", 1e-3): "mm mmol/l",
}
_UNITS = {(unit.quantity, word): unit for unit, words in _SPELLINGS.items() for word in words.split()}


def unit_named(word: str, quantity: str) -> Unit | None:
    return _UNITS.get((quantity, word))


@lru_cache(maxsize=1024)
def unit_of(title: str) -> Unit | None:
    """Of a column. Without one in its title it is °C, h or M; None for any other quantity or unit."""
    title = title.casefold()
    words = re.findall(r"[a-z]+(?:/l)?", title)
    named = [quantity for quantity, pattern in _TITLES.items() if re.search(pattern, title)]
    # T (K) is a temperature, and t (min) a time.
    for quantity in named or ["temperature", "time"] * (words[:1] == ["t"]):
        if len(words) > 1 and (unit := unit_named(words[-1], quantity)):
            return unit
    return Unit(named[0]) if named and not re.search(r"[(\[%]", title) else None


def converted(number: float, given: Unit | None, wanted: Unit | None) -> float:
    if given is None or wanted is None or given == wanted:
        return number
    return round((number * given.size + given.zero - wanted.zero) / wanted.size, 9)
