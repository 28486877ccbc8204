"""The tab-separated tables in `assets/`."""

import csv

from ralign.paths import ASSETS


def asset_rows(name: str) -> list[dict[str, str]]:
    with (ASSETS / name).open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE))


def listed(cell: str) -> tuple[str, ...]:
    return tuple(cell.split("|")) if cell else ()
