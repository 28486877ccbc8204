"""A table of reactions and agents, turned into graphs once and kept in a cache."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass, fields
from pathlib import Path

import numpy as np
import pandas as pd

from ralign.chem.alignment import Alignment
from ralign.chem.mapping import are_related, edits, matched_alignment
from ralign.chem.parser import parse_reaction
from ralign.chem.traits import traits_of
from ralign.chem.understanding import is_atom_donor, understand
from ralign.errors import ReactionError
from ralign.files import replace_file
from ralign.nn.features import Graphs, featurise
from ralign.parallel import in_parallel
from ralign.progress import Progress

_CHUNK = 1000
_COLUMNS = {"row": int, "is_copy": bool, "agents": str, "traits": int, "reaction": str}


@dataclass(frozen=True)
class Examples:
    graphs: Graphs
    rows: pd.DataFrame
    """One for each graph: its table `row`, whether it `is_copy`, its raw `agents`, its `traits` and its `reaction`."""


def examples_of(reactions: Sequence[str], agents: Sequence[str], progress: Progress, cache: Path | None) -> Examples:
    """Rows that cannot be understood give no example. A row with an atom-giving reagent gives two."""
    if cache is None:
        return _build(reactions, agents, progress)
    digest = hashlib.sha256("\n".join([*reactions, *agents]).encode()).hexdigest()[:16]
    graphs_file, rows_file = cache / f"{digest}.npz", cache / f"{digest}.parquet"
    if not rows_file.exists():
        examples = _build(reactions, agents, progress)
        arrays = {field.name: getattr(examples.graphs, field.name) for field in fields(Graphs)}
        replace_file(graphs_file, lambda path: np.savez(path, **arrays))
        replace_file(rows_file, examples.rows.to_parquet)
        return examples
    with np.load(graphs_file) as stored:
        return Examples(Graphs(**stored), pd.read_parquet(rows_file))


def without_donors(alignment: Alignment) -> tuple[Alignment, list[str]] | None:
    """The reaction as a chemist would draw it, substrate to product, and the reagents left out."""
    molecules, given = alignment.reactants.molecules, alignment.contributions()
    donors = {i for i, smiles in enumerate(molecules) if is_atom_donor(smiles)}
    if len(donors) == len(molecules):
        donors.remove(given.index(max(given)))
    if not donors:
        return None
    cut = alignment.without(donors)
    # Mapped again, because a user's drawing will be: an ester's O then comes from the acid, not the alcohol.
    copy = min(matched_alignment(cut.reactants, cut.product), cut, key=edits)
    if not all(copy.contributions()) or not are_related(copy):
        return None
    return copy, [molecules[i] for i in sorted(donors)]


def _build(reactions: Sequence[str], agents: Sequence[str], progress: Progress) -> Examples:
    firsts = range(0, max(len(reactions), 1), _CHUNK)
    jobs = ((first, reactions[first : first + _CHUNK], agents[first : first + _CHUNK]) for first in firsts)
    parts = []
    for part in in_parallel(_chunk, jobs, most_workers=len(firsts) // 2):
        parts.append(part)
        progress("Reading reactions", min(len(parts) * _CHUNK, len(reactions)), len(reactions))
    return Examples(Graphs.join([p.graphs for p in parts]), pd.concat([p.rows for p in parts], ignore_index=True))


def _chunk(job: tuple[int, Sequence[str], Sequence[str]]) -> Examples:
    first, reactions, agents = job
    graphs, rows = [featurise([])], []
    for row, (text, listed) in enumerate(zip(reactions, agents, strict=True), first):
        try:
            mapped = understand(parse_reaction(text))
        except ReactionError:
            continue
        drawn = [*filter(None, [listed]), *mapped.agents]
        versions = [(mapped.alignment, drawn)]
        if copy := without_donors(mapped.alignment):
            versions.append((copy[0], drawn + copy[1]))
        for is_copy, (alignment, label) in enumerate(versions):
            graphs.append(featurise([alignment]))
            smiles = f"{alignment.reactants.smiles}>>{alignment.product.smiles}"
            rows.append((row, is_copy, ".".join(label), int(traits_of(alignment)), smiles))
    return Examples(Graphs.join(graphs), pd.DataFrame(rows, columns=list(_COLUMNS)).astype(_COLUMNS))
