"""Loose agent fragments as whole molecules, in the paper's order (appendix D.2)."""

from collections.abc import Iterable
from functools import lru_cache

from rdkit import Chem

from ralign.chem.graph import elements_of, mol_of

_NON_METALS = frozenset([1, 2, 5, 6, 7, 8, 9, 10, 14, 15, 16, 17, 18, 33, 34, 35, 36, 52, 53, 54])
_HALOGENS = frozenset([9, 17, 35, 53])


def whole_molecules(fragments: Iterable[str]) -> frozenset[str]:
    """Join ions into salts without charge, largest ion first. An ion without a partner stays alone.

    Two salts in one record may exchange their cations, which changes neither the set of fragments nor their names.
    """
    fragments = sorted(fragments, key=lambda smiles: (-abs(_charge(smiles)), -len(smiles), smiles))
    molecules = set()
    while fragments:
        salt = [fragments.pop(0)]
        while charge := sum(map(_charge, salt)):
            # More of an ion that the salt has already goes before a new one.
            partners = sorted((each for each in fragments if _charge(each) * charge < 0), key=lambda s: s not in salt)
            if not partners:
                break
            salt.append(partners[0])
            fragments.remove(partners[0])
        molecules.add(".".join(sorted(salt)))
    return frozenset(molecules)


def in_papers_order(molecules: Iterable[str]) -> list[str]:
    """Metals, complexes and ligands; then organic molecules; then the rest. Shorter SMILES first within each."""
    return sorted(molecules, key=lambda smiles: (_kind(smiles), len(smiles), smiles))


@lru_cache(maxsize=20_000)
def _charge(smiles: str) -> int:
    return int(Chem.GetFormalCharge(mol_of(smiles)))


@lru_cache(maxsize=20_000)
def _kind(smiles: str) -> int:
    elements = elements_of(smiles)
    metals = elements - _NON_METALS
    has_ring = mol_of(smiles).GetRingInfo().NumRings() > 0
    if (metals and elements - metals <= _HALOGENS) or (has_ring and (metals or 15 in elements)):
        return 1
    return 2 if 6 in elements else 3
