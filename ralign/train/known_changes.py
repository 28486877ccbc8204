"""Rebuilds `assets/known_changes.tsv`: how often each kind of change is recorded, and if the matcher gets it right.

python -m ralign.train.known_changes MAPPED_TABLE
"""

import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from ralign.chem.mapping import KNOWN_CHANGES, matched_alignment
from ralign.chem.parser import parse_reaction
from ralign.chem.tables import read_table
from ralign.chem.understanding import understand
from ralign.errors import ReactionError
from ralign.paths import ASSETS
from ralign.train.examples import without_donors
from ralign.train.records import read_records

_ROWS = 150_000
_MIN_RECORDS = 2
_MIN_SHARE = 0.9


def known_changes(mapped_reactions: Iterable[str]) -> list[tuple[int, int, bool]]:
    """Each signature, how many records have it, and whether it is trusted."""
    records: Counter[int] = Counter()
    tried: Counter[int] = Counter()
    agreed: Counter[int] = Counter()
    for text in mapped_reactions:
        try:
            recorded = understand(parse_reaction(text)).alignment
        except ReactionError:
            continue
        matched = matched_alignment(recorded.reactants, recorded.product).signature
        copy = without_donors(recorded)
        signatures = [recorded.signature, copy[0].signature] if copy else [recorded.signature]
        records.update(signatures)
        tried.update(signatures if matched == recorded.signature else [matched])
        agreed.update(signatures if matched == recorded.signature else [])
    return [
        (signature, count, agreed[signature] >= max(_MIN_RECORDS, _MIN_SHARE * tried[signature]))
        for signature, count in sorted(records.items())
        if count >= _MIN_RECORDS
    ]


if __name__ == "__main__":
    training = read_records(read_table(Path(sys.argv[1]))).query("split == 'train'")
    sample = training["reaction"].sample(min(_ROWS, len(training)), random_state=0)
    lines = [f"{signature}\t{count}\t{trusted:d}\n" for signature, count, trusted in known_changes(sample)]
    (ASSETS / KNOWN_CHANGES).write_text("signature\trecords\ttrusted\n" + "".join(lines), "ascii")
