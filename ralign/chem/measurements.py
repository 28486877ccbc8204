"""Numbers as people type them into a results table."""

import re

from ralign.chem.units import Unit, converted, unit_named, unit_of
from ralign.errors import TableError

YIELD_RULES = (
    "85% is 85; <5 is half its limit; >95 is midway to 100; 80-85 and 80/84 are their mean; trace is 1; "
    "n.d. and n.r. are 0. A column of decimals up to 1 holds fractions."
)

_NUMBER = r"\d+(?:[.,]\d+)?|[.,]\d+"
_WITH_UNIT = re.compile(
    rf"(?:~|≈|ca\.?)?\s*([+-]?(?:{_NUMBER})(?:e[+-]?\d+)?)\s*(?:±\s*[\d.,]+\s*)?[°º]?\s*([a-z/]*)"
    r"[a-z %/.]*(?:\(n ?= ?\d+\))?"
)
_BOUND = re.compile(rf"([<>≤≥])=?\s*({_NUMBER})\s*%?")
_SEVERAL = re.compile(rf"(?:{_NUMBER})\s*%?(?:\s*(?:[-–;/]|,\s|and|to)\s*(?:{_NUMBER})\s*%?)+")
_WORDS = {"trace": 1, "traces": 1, "tr": 1, "nd": 0, "nr": 0, "noreaction": 0, "notdetected": 0, "quant": 100}
_WORDS |= {"quantitative": 100, "noproduct": 0, "failed": 0}
_CONDITION_WORDS = dict.fromkeys(("rt", "roomtemp", "roomtemperature", "ambient"), "22 c")
_CONDITION_WORDS |= dict.fromkeys(("overnight", "o/n", "on"), "16 h")
_TITLES = {"temperature_c": "temperature (°C)", "time_h": "time (h)", "concentration_m": "concentration (M)"}
_HIGHEST_YIELD = 150
_LONGEST_CELL = 200  # the patterns take quadratic time on long runs of spaces


def number_title(name: str) -> str:
    """A column's name as a chemist writes it, with its unit."""
    return _TITLES.get(name, name)


def read_number(text: str) -> float | None:
    """A number with either decimal mark and any unit, which is ignored. None if this is no number."""
    return _with_unit(text)[0]


def read_condition(cell: str, title: str = "", name: str = "") -> float | None:
    """A cell of the column `title`, in the unit that the title `name` has."""
    number, word = _with_unit(_CONDITION_WORDS.get(_letters(cell.casefold()), cell))
    unit: Unit | None = unit_of(title)
    if unit and word and not (unit := unit_named(word, unit.quantity)):
        return None
    return None if number is None else converted(number, unit, unit_of(name))


def read_yields(cells: list[str]) -> list[float | TableError]:
    """Percent yields by YIELD_RULES."""
    numbers = [float(each.replace(",", ".")) for cell in cells for each in re.findall(_NUMBER, cell)]
    # A poor plate can hold nothing but 0 and 1.
    are_fractions = any(0 < each < 1 for each in numbers) and max(numbers) <= 1.05 and "%" not in "".join(cells)
    return [_yield(cell, 100 if are_fractions else 1) for cell in cells]


def read_values(cells: list[str]) -> list[float | TableError]:
    return [_unreadable(cell) if (number := read_number(cell)) is None else number for cell in cells]


def _yield(cell: str, scale: float) -> float | TableError:
    text = cell.strip().casefold()
    if len(text) > _LONGEST_CELL:
        return _unreadable(cell)
    if _letters(text) in _WORDS:
        return _WORDS[_letters(text)]
    if bound := _BOUND.fullmatch(text):
        limit = scale * float(bound.group(2).replace(",", "."))
        value = limit / 2 if bound.group(1) in "<≤" else (limit + 100) / 2
    elif _SEVERAL.fullmatch(text):
        values = [float(each.replace(",", ".")) for each in re.findall(_NUMBER, text)]
        value = scale * sum(values) / len(values)
    elif (number := read_number(text)) is not None:
        value = scale * number
    else:
        return _unreadable(cell)
    # Assay yields stray a little past both ends.
    if not -5 <= value <= _HIGHEST_YIELD:
        return TableError(f"A yield of {value:g}% is not possible. Correct it, or leave the cell empty.")
    return min(max(value, 0), 100)


def _with_unit(text: str) -> tuple[float | None, str]:
    text = re.sub("^[−–]", "-", text.strip().casefold()).replace("℃", "°c")
    if len(text) > _LONGEST_CELL:
        return None, ""
    if (match := _WITH_UNIT.fullmatch(text)) and abs(number := float(match[1].replace(",", "."))) < 1e12:
        return number, match[2]
    return None, ""


def _letters(text: str) -> str:
    return re.sub(r"[\s.]", "", text)


def _unreadable(cell: str) -> TableError:
    return TableError(f'The result "{cell[:40]}" is not a number.' if cell.strip() else "It has no result.")
