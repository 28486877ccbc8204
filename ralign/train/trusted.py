"""Counts the kinds of change on which the graph matcher agrees with a mapped table, and so needs no network.

python -m ralign.train.trusted MAPPED_TABLE
"""

import sys
from collections import Counter
from collections.abc import Iterable
from pathlib import Path

from ralign.chem.mapping import TRUSTED_CHANGES, matched_alignment
from ralign.chem.parser import parse_reaction
from ralign.chem.understanding import understand
from ralign.errors import ReactionError
from ralign.train.examples import without_donors
from ralign.train.records import read_records

_ROWS = 150_000
_MIN_AGREEMENTS = 2
_MIN_SHARE = 0.9


def trusted_signatures(mapped_reactions: Iterable[str]) -> list[int]:
    tried: Counter[int] = Counter()
    agreed: Counter[int] = Counter()
    for text in mapped_reactions:
        try:
            recorded = understand(parse_reaction(text)).alignment
        except ReactionError:
            continue
        matched = matched_alignment(recorded.reactants, recorded.product)
        tried[matched.signature] += 1
        agreed[matched.signature] += matched.signature == recorded.signature
        if matched.signature == recorded.signature and (copy := without_donors(recorded)):
            tried[copy[0].signature] += 1
            agreed[copy[0].signature] += 1
    return sorted(key for key, count in agreed.items() if count >= max(_MIN_AGREEMENTS, _MIN_SHARE * tried[key]))


if __name__ == "__main__":
    training = read_records(Path(sys.argv[1])).query("split == 'train'")
    sample = training["reaction"].sample(min(_ROWS, len(training)), random_state=0)
    TRUSTED_CHANGES.write_text("".join(f"{signature}\n" for signature in trusted_signatures(sample)), "ascii")
