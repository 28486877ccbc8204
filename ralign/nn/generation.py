"""Free generation (paper, section 3.3): agents spelled as SMILES, ranked together with the precedents' agents."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import torch
from rdkit import Chem, rdBase

from ralign.chem.agent_order import whole_molecules
from ralign.nn.batch import collate, similar_sized
from ralign.nn.beam import Tokens, beam_search
from ralign.nn.blend import evidence_for
from ralign.nn.conditions import MAX_SUBSTANCES
from ralign.nn.features import Graphs
from ralign.nn.fingerprints import fingerprints_of
from ralign.nn.folder import GenerationModel
from ralign.nn.neighbours import padded
from ralign.nn.ranking import Pool, voted_sets
from ralign.nn.spelling import Speller
from ralign.progress import Progress, silent

_BEAMS = _VOTED_SETS = 16


@dataclass(frozen=True)
class Generated:
    pool: Pool
    molecules: list[dict[str, int]]
    """For each candidate of the pool: its SMILES, and their numbers in the pool."""
    spelled: int
    """The first so many candidates are the decoder's own, best first."""


@torch.inference_mode()
def generate(model: GenerationModel, graphs: Graphs, progress: Progress = silent) -> list[Generated]:
    results: dict[int, Generated] = {}
    for rows in similar_sized(graphs.atom_counts):
        part = graphs.take(rows)
        memories = model.network.encode(collate(part, model.network.device))
        scores = [_merged(model.speller, found) for found in beam_search(model.network, memories, _BEAMS)]
        neighbours = model.precedents.search(fingerprints_of(part))
        numbered = [voted_sets(near, most=_VOTED_SETS) for near in neighbours]
        voted = [[frozenset(model.card.molecules[n] for n in each) for each in sets] for sets in numbered]
        missing = [[each for each in sets if each not in known] for sets, known in zip(voted, scores, strict=True)]
        spelled = [{each: tuple(model.speller.spell(each)) for each in sets} for sets in missing]
        read = beam_search(model.network, memories, 0, given=[list(each.values()) for each in spelled])
        for place, (row, elements) in enumerate(zip(rows, part.unsourced_elements(), strict=True)):
            known = scores[place] | {each: read[place][tokens] for each, tokens in spelled[place].items()}
            molecules = _numbered(model, list(known))
            candidates = [tuple(sorted(each.values())) for each in molecules]
            evidence = evidence_for(padded(candidates), np.array(list(known.values())), neighbours[place])
            pool = Pool(candidates, padded(candidates), evidence, neighbours[place], elements)
            results[row] = Generated(pool, molecules, len(scores[place]))
        progress("Generating", len(results), len(graphs))
    return [results[row] for row in range(len(graphs))]


def _merged(speller: Speller, beams: dict[Tokens, float]) -> dict[frozenset[str], float]:
    """Without invalid SMILES, and with the probabilities of beams that are the same set added up. Best first."""
    scores: dict[frozenset[str], float] = {}
    for tokens, score in beams.items():
        molecules = frozenset(molecule for written in speller.read(tokens) for molecule in _canonical(written))
        if 0 < len(molecules) <= MAX_SUBSTANCES and "" not in molecules:
            scores[molecules] = float(np.logaddexp(scores.get(molecules, -np.inf), score))
    return dict(sorted(scores.items(), key=lambda item: -item[1]))


@lru_cache(maxsize=20_000)
def _canonical(written: str) -> frozenset[str]:
    """Holds the empty string if this is no molecule."""
    with rdBase.BlockLogs():
        mol = Chem.MolFromSmiles(written)
    return frozenset([""]) if mol is None else whole_molecules(Chem.MolToSmiles(mol).split("."))


def _numbered(model: GenerationModel, sets: list[frozenset[str]]) -> list[dict[str, int]]:
    """Molecules that no training row holds get the next free numbers."""
    invented = sorted(smiles for smiles in frozenset().union(*sets) if smiles not in model.numbers)
    new = {smiles: number for number, smiles in enumerate(invented, len(model.numbers))}
    return [{smiles: new.get(smiles) or model.numbers[smiles] for smiles in sorted(each)} for each in sets]
