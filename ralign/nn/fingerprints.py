"""Circular fingerprints and transformation keys, computed on the network's own arrays for many reactions at once.

Stored precedents depend on every detail of these hashes: a change here needs a new model format version.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ralign.nn.features import CHANGED, UNPAIRED, Graphs, Mask, starts

PRODUCT_BITS, CENTRE_BITS, GROUP_BITS = 384, 128, 16

Hashes = NDArray[np.uint64]
_CHUNK = 5_000


class Fingerprints(NamedTuple):
    transformation: NDArray[np.int64]
    """[reactions]: equal, above the last GROUP_BITS, where the same kinds of bond break and form.

    Cl, Br and I count as one kind. The last bits tell which group is cleaved or put on: Boc from Cbz.
    """
    product: Hashes
    """[reactions, PRODUCT_BITS / 64]: surroundings of the product's atoms, to radius 2."""
    centre: Hashes
    """[reactions, CENTRE_BITS / 64]: surroundings of the changed atoms, to radius 3, and what leaves or arrives."""


class Flat:
    """Graphs with atoms numbered through all the reactions."""

    def __init__(self, graphs: Graphs) -> None:
        first_atom = starts(graphs.atom_counts)
        self.count = len(graphs)
        self.column = {name: values.astype(np.uint64) for name, values in graphs.columns().items()}
        self.owner = np.repeat(np.arange(self.count), graphs.atom_counts)
        self.partner = np.where(graphs.partners < 0, -1, graphs.partners + first_atom[self.owner])
        self.first, self.second = graphs.bonds[:, :2].T + np.repeat(first_atom, graphs.bond_counts)
        self.order = (graphs.bonds[:, 2] // 12).astype(np.uint64)

    def surroundings(self, radius: int, start: Hashes | None = None, bonds: Mask | slice = slice(None)) -> list[Hashes]:
        """For each radius from 0, a hash an atom, along all bonds or only some."""
        names = ("element", "charge", "hydrogens", "degree", "aromatic")
        in_ring = (self.column["ring_size"] > 0).astype(np.uint64)
        levels = [_mix(*(self.column[name] for name in names), in_ring) if start is None else start]
        first, second, order = self.first[bonds], self.second[bonds], self.order[bonds]
        for _ in range(radius):
            around = np.zeros_like(levels[-1])
            np.add.at(around, first, _mix(order, levels[-1][second]))
            np.add.at(around, second, _mix(order, levels[-1][first]))
            levels.append(_mix(levels[-1], around))
        return levels

    def set_hashes(self, hashes: Hashes, owners: NDArray[np.int64]) -> Hashes:
        """One hash a reaction. What happens at several sites counts once."""
        _, distinct = np.unique(_mix(hashes, owners.astype(np.uint64)), return_index=True)
        sums = np.zeros(self.count, np.uint64)
        np.add.at(sums, owners[distinct], hashes[distinct])
        return sums

    def bits(self, features: list[tuple[Hashes, Mask]], size: int) -> Hashes:
        """Fold the hashes of the chosen atoms into `size` bits a reaction."""
        bits = np.zeros((self.count, size), bool)
        for hashes, chosen in features:
            bits[self.owner[chosen], hashes[chosen] % np.uint64(size)] = True
        return np.packbits(bits, axis=1, bitorder="little").view("<u8")


def fingerprints_of(graphs: Graphs) -> Fingerprints:
    chunks = np.array_split(np.arange(len(graphs)), len(graphs) // _CHUNK + 1)
    parts = [_fingerprints(Flat(graphs.take(chunk))) for chunk in chunks]
    return Fingerprints(*(np.concatenate(arrays) for arrays in zip(*parts, strict=True)))


def _fingerprints(flat: Flat) -> Fingerprints:
    levels, side, place = flat.surroundings(3), flat.column["side"], flat.column["place"]
    changed = (place >= CHANGED) & (place != UNPAIRED)
    centre = [(_mix(level, side), changed) for level in levels[1:]] + [(levels[1], place == UNPAIRED)]
    # The halogen that leaves or arrives matters, and the transformation key does not tell it.
    centre.append((levels[0], (place == UNPAIRED) & (flat.column["element"] > 8)))
    return Fingerprints(
        _transformations(flat, changed),
        flat.bits([(level, side == 1) for level in levels[:3]], PRODUCT_BITS),
        flat.bits(centre, CENTRE_BITS),
    )


def _transformations(flat: Flat, changed: Mask) -> NDArray[np.int64]:
    element, side = flat.column["element"], flat.column["side"]
    is_acyl = np.zeros_like(element)
    for atom, other in ((flat.first, flat.second), (flat.second, flat.first)):
        is_acyl[atom[(flat.order == 2) & (element[other] == 8)]] = 1
    kind = _mix(np.where(np.isin(element, (35, 53)), np.uint64(17), element), flat.column["aromatic"], is_acyl)

    # The order of each bond on the other side, or 0.
    size = len(element)
    ends = np.sort([flat.partner[flat.first], flat.partner[flat.second]], axis=0)
    codes, wanted = flat.first * size + flat.second, ends[0] * size + ends[1]
    by_code = np.argsort(codes)
    twin = by_code[np.searchsorted(codes, wanted, sorter=by_code).clip(max=len(codes) - 1)]
    other_order = np.where((ends[0] >= 0) & (codes[twin] == wanted), flat.order[twin], np.uint64(0))

    differs = (ends[1] >= 0) & (other_order != flat.order)
    bond_owner = flat.owner[flat.first]
    bonds = _mix(kind[flat.first] + kind[flat.second], side[flat.first], flat.order, other_order)
    # Hydrogens tell a hydration from a dihydroxylation.
    gained = flat.column["hydrogens"] - flat.column["hydrogens"][flat.partner]
    is_carbon_or_quiet = (element == 6) | ~np.isin(flat.owner, bond_owner[differs])
    counted = changed & (side == 1) & is_carbon_or_quiet & ((gained != 0) | (element != 6))
    is_new = (side == 1) & (flat.partner < 0)
    # With the reagent left undrawn the answer must name it, so such reactions are kept apart.
    coarse = (
        flat.set_hashes(bonds[differs], bond_owner[differs])
        + flat.set_hashes(_mix(kind, np.sign(gained.view(np.int64)).view(np.uint64))[counted], flat.owner[counted])
        + flat.set_hashes(_mix(side)[is_new], flat.owner[is_new])
    )

    # The group that is put on by an undrawn reagent, or that leaves when nothing else happens.
    is_unpaired = flat.partner < 0
    is_cut = is_unpaired[flat.first] != is_unpaired[flat.second]
    is_root = np.zeros(size, bool)
    is_root[np.where(is_unpaired[flat.first], flat.first, flat.second)[is_cut]] = True
    is_cleavage = ~np.isin(flat.owner, bond_owner[differs & (side[flat.first] == 1)])
    is_root &= is_new | is_cleavage
    atoms = _mix(element, flat.column["aromatic"], flat.column["hydrogens"], flat.column["degree"])
    groups = flat.surroundings(3, atoms, is_unpaired[flat.first] & is_unpaired[flat.second])[-1]
    fine = flat.set_hashes(groups[is_root], flat.owner[is_root])
    return (coarse << np.uint64(GROUP_BITS) | fine >> np.uint64(64 - GROUP_BITS)).view(np.int64)


def _mix(*columns: Hashes) -> Hashes:
    """One well-spread hash from several columns, by the SplitMix64 steps."""
    state = np.zeros_like(columns[0])
    for column in columns:
        state = (state + column + np.uint64(0x9E3779B97F4A7C15)) * np.uint64(0xBF58476D1CE4E5B9)
        state ^= state >> np.uint64(29)
    return state
