"""Agents as SMILES tokens (Schwaller et al. 2019), with the commonest runs of tokens joined into one piece.

Joining (SMILES pair encoding, Li and Fourches 2021) makes sequences a quarter as long. Every single token stays in the
vocabulary, so any molecule made of them can be spelled.
"""

import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import pairwise

from ralign.chem.agent_order import in_papers_order

MAX_PIECES = 48
"""In the agents of one reaction."""

_TOKEN = re.compile(r"\[[^\]]+\]|Br|Cl|%\d\d|.")
_STOP = " "  # ends a molecule; a dot joins the ions of a salt


def learn_pieces(molecules: Mapping[str, int], joins: int) -> list[str]:
    """The vocabulary for molecules with these counts."""
    words = {smiles: _TOKEN.findall(smiles + _STOP) for smiles in molecules}
    pieces = sorted({token for word in words.values() for token in word})
    for _ in range(joins):
        pairs: Counter[tuple[str, str]] = Counter()
        for smiles, word in words.items():
            for pair in pairwise(word):
                pairs[pair] += molecules[smiles]
        if not pairs:
            break
        best = max(pairs, key=lambda pair: (pairs[pair], pair))
        pieces.append("".join(best))
        for word in words.values():
            for place in range(len(word) - 1):
                if tuple(word[place : place + 2]) == best:
                    word[place : place + 2] = [pieces[-1]]
    return list(dict.fromkeys(pieces))


class Speller:
    def __init__(self, pieces: Sequence[str]) -> None:
        self._pieces = pieces
        self._tokens = {piece: token for token, piece in enumerate(pieces)}
        options = "|".join(map(re.escape, sorted(pieces, key=len, reverse=True)))
        self._longest_first = re.compile(f"(?:{options})(?![lr])")  # never the C of Cl or the B of Br

    def spell(self, molecules: Iterable[str]) -> list[int]:
        text = "".join(smiles + _STOP for smiles in in_papers_order(molecules))
        return [self._tokens[piece] for piece in self._longest_first.findall(text)]

    def read(self, tokens: Iterable[int]) -> list[str]:
        """The molecules as written, which need not be valid SMILES."""
        return "".join(self._pieces[token] for token in tokens).split()
