"""RXN, RDF and ChemDraw files as tables, with a row for each reaction."""

import re
from collections.abc import Iterable, Iterator

from rdkit import rdBase
from rdkit.Chem import rdChemReactions

from ralign.errors import TableError

REACTION_SUFFIXES = ("rxn", "rdf", "rd", "cdxml")

_MAX_DRAWING_CHARACTERS = 20_000_000
_FIELD = re.compile(r"^\$DTYPE +(.*?)\s*\n\$DATUM ?(.*?)\s*(?=^\$DTYPE|\Z)", re.MULTILINE | re.DOTALL)
_TITLE = "reaction"


def reaction_rows(lines: Iterable[str], suffix: str) -> Iterator[list[str]]:
    """A header, then rows that start with an RXN block. An RDF's header grows as further fields turn up."""
    header = [_TITLE]
    yield header
    if suffix == "cdxml":
        yield from ([block] for block in _drawn(lines))
        return
    for number, record in enumerate(_records(lines), 1):
        block, start, rest = record.partition("$DTYPE")
        fields = dict(_FIELD.findall(start + rest))
        header.extend(name for name in fields if name not in header[1:])
        block = block[block.index("$RXN") :] if "$RXN" in block else f"Record {number} holds no reaction"
        yield [block, *(fields.get(name, "") for name in header[1:])]


def _records(lines: Iterable[str]) -> Iterator[str]:
    record: list[str] = []
    for line in lines:
        is_new = line.startswith("$RFMT") or (line.startswith("$RXN") and any(s.startswith("$RXN") for s in record))
        if is_new and record:
            yield "".join(record)
            record = []
        if (record or line.strip()) and not line.startswith(("$RDFILE", "$DATM")):
            record.append(line)
    if record:
        yield "".join(record)


def _drawn(lines: Iterable[str]) -> list[str]:
    text = "".join(lines)
    if len(text) > _MAX_DRAWING_CHARACTERS:
        raise TableError("This drawing is larger than 20 MB. Copy the reactions into a new one, without pictures.")
    with rdBase.BlockLogs():
        try:
            steps = rdChemReactions.ReactionsFromCDXMLBlock(text)
            blocks = [rdChemReactions.ReactionToV3KRxnBlock(step, separateAgents=True) for step in steps]
        except (ValueError, RuntimeError):
            raise TableError("This CDXML file is cut short or damaged. Save it again from ChemDraw.") from None
    if not blocks:
        raise TableError("ChemDraw has not marked a reaction in this drawing. Put an arrow between the structures.")
    return blocks
