"""Options that several commands share."""

from pathlib import Path
from typing import Annotated, TypeVar

from typer import Argument, Option

Value = TypeVar("Value")

Top = Annotated[int, Option(min=1, max=50, help="How many suggestions.")]
Fix = Annotated[list[str] | None, Option(metavar="NAME", help="A substance that every suggestion must hold.")]
Ban = Annotated[list[str] | None, Option(metavar="NAME", help='A substance or class, such as "chlorinated solvents".')]
StockFile = Annotated[Path | None, Option("--stock", help="Use only the substances in this list.")]
Green = Annotated[bool, Option("--green", help="Prefer greener solvents, by CHEM21 rank.")]
Lab = Annotated[bool, Option(help="Let the lab's stored precedents move the ranking.")]
Output = Annotated[Path, Option("--output", "-o", help="The CSV, TSV or XLSX file to write.")]
Model = Annotated[str | None, Option(help="A model folder, or a stored or shipped model's name.")]
Device = Annotated[str | None, Option(help="auto, cuda, mps or cpu. The default is RALIGN_DEVICE, or auto.")]
Column = Annotated[str | None, Option(help='The reaction column, or several as in "A+B>>P".')]
Split = Annotated[str | None, Option(metavar="COLUMN", help="The column that says train, val or test.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]
Folder = Annotated[str, Argument(metavar="DIR", help="A model folder, or a stored or shipped model's name.")]
Records = Annotated[Path, Argument(help="CSV, TSV, XLSX or Parquet with a row for each experiment.")]
Reaction = Annotated[str, Argument(help='Reaction SMILES in quotes, "A.B>>C", or an RXN or CDXML file.')]
Target = Annotated[str | None, Option(metavar="COLUMN", help="The column with the yield or selectivity.")]


def given(**settings: Value | None) -> dict[str, Value]:
    return {name: value for name, value in settings.items() if value is not None}
