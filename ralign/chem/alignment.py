"""Reactants and product joined by an atom map, and what the map says has changed (paper, section 3.1)."""

from collections.abc import Collection, Sequence
from functools import cached_property
from hashlib import blake2b
from itertools import combinations
from typing import NamedTuple

from ralign.chem.graph import Graph, graph_of
from ralign.chem.reaction import NO_SOURCE


class BondChange(NamedTuple):
    """A bond between two atoms of `Alignment`; order 0 is no bond."""

    first: int
    second: int
    before: int
    after: int


class Alignment:
    """An atom-mapped reaction. Atoms are numbered through the reactants and on through the product."""

    def __init__(self, reactants: Graph, product: Graph, sources: Sequence[int]) -> None:
        self.reactants = reactants
        self.product = product
        self.sources = tuple(sources)
        """For each product atom, its reactant atom or NO_SOURCE."""
        self.product_start = start = len(reactants.atoms)
        self.atoms = reactants.atoms + product.atoms
        self.bonds = reactants.bonds + [{start + j: bond for j, bond in row.items()} for row in product.bonds]
        self.partner = [NO_SOURCE] * start + list(sources)
        """For each atom, the same atom on the other side, or NO_SOURCE."""
        for index, source in enumerate(sources, start):
            if source != NO_SOURCE:
                self.partner[source] = index

    @cached_property
    def bond_changes(self) -> list[BondChange]:
        """Bonds broken or changed in order (by reactant atoms) and bonds formed (by product atoms)."""
        changes = []
        partner = self.partner
        for i, row in enumerate(self.bonds):
            across = self.bonds[partner[i]] if partner[i] != NO_SOURCE else {}
            for j, bond in row.items():
                if j < i or partner[i] == partner[j] == NO_SOURCE:
                    continue
                twin = across.get(partner[j])
                if i >= self.product_start:
                    if twin is None:
                        changes.append(BondChange(i, j, 0, bond.order))
                elif twin is None or twin.order != bond.order:
                    changes.append(BondChange(i, j, bond.order, twin.order if twin else 0))
        return changes

    @cached_property
    def inverted(self) -> set[int]:
        """Reactant atoms whose R/S centre or E/Z bond has the other configuration in the product."""
        if not any(mark in self.product.smiles for mark in "@/\\"):
            return set()
        return {
            i
            for i in range(self.product_start)
            if self.partner[i] != NO_SOURCE and (self._centre_inverts(i) or self._double_bond_flips(i))
        }

    @cached_property
    def changed(self) -> set[int]:
        """Atoms, on both sides, that change a bond, their hydrogens, their charge or their configuration."""
        found = {atom for change in self.bond_changes for atom in change[:2]} | self.inverted
        pairs = [(i, self.atoms[i], self.atoms[j]) for i, j in self._pairs()]
        found.update([i for i, old, new in pairs if old.hydrogens != new.hydrogens or old.charge != new.charge])
        if not found and ("@" in self.product.smiles + self.reactants.smiles):
            # A resolution or a ring cis/trans change: any saturated branch point may be the one.
            branches = [(i, old, new) for i, old, new in pairs if len(self.bonds[i]) + old.hydrogens == 4]
            found = {i for i, old, new in branches if bool(old.turn) != bool(new.turn)}
            found = found or {i for i, old, _ in branches if old.ring_size and old.hydrogens < 2}
        return (found | {self.partner[i] for i in found}) - {NO_SOURCE}

    @cached_property
    def centre(self) -> set[int]:
        """The changed atoms, their neighbours, leaving atoms and product atoms without a source."""
        unpaired = {i for i, twin in enumerate(self.partner) if twin == NO_SOURCE}
        return self.changed.union(unpaired, *(self.bonds[i] for i in self.changed))

    @cached_property
    def signature(self) -> int:
        """A hash of the changed atoms and their neighbours, equal for reactions of one narrow kind."""
        atoms = [
            (self._surroundings(i), self._surroundings(self.partner[i]), i < self.product_start)
            for i in self.changed
            if i < self.product_start or self.partner[i] == NO_SOURCE
        ]
        bonds = [
            (sorted((self.atoms[i].element, self.atoms[j].element)), before, after)
            for i, j, before, after in self.bond_changes
        ]
        return stable_hash((sorted(atoms), sorted(bonds)))

    def contributions(self) -> list[int]:
        """How many atoms each reactant molecule gives to the product."""
        counts = [0] * len(self.reactants.molecules)
        for i, _ in self._pairs():
            counts[self.reactants.owner[i]] += 1
        return counts

    def without(self, molecules: Collection[int]) -> "Alignment":
        """The same map with these reactant molecules removed; their product atoms lose their source."""
        if not molecules:
            return self
        kept = [i for i, owner in enumerate(self.reactants.owner) if owner not in molecules]
        new_index = {old: new for new, old in enumerate(kept)}
        rest = graph_of(smiles for i, smiles in enumerate(self.reactants.molecules) if i not in molecules)
        return Alignment(rest, self.product, [new_index.get(source, NO_SOURCE) for source in self.sources])

    def _pairs(self) -> list[tuple[int, int]]:
        return [(i, j) for j, i in enumerate(self.sources, self.product_start) if i != NO_SOURCE]

    def _surroundings(self, i: int) -> tuple[object, ...]:
        if i == NO_SOURCE:
            return ()
        atom = self.atoms[i]
        neighbours = sorted((bond.order, self.atoms[j].element) for j, bond in self.bonds[i].items())
        return atom.element, atom.charge, atom.hydrogens, neighbours

    def _centre_inverts(self, i: int) -> bool:
        twin = self.partner[i]
        turns = self.atoms[i].turn * self.atoms[twin].turn
        if not turns:
            return False
        before, after = list(self.bonds[i]), [self.partner[j] for j in self.bonds[twin]]
        lost = [place for place, j in enumerate(before) if j not in after]
        if len(before) != len(after) or len(lost) > 1:
            return False
        # In a substitution, the new group takes the place of the one that left.
        places = [before.index(j) if j in before else lost[0] for j in after]
        swaps = sum(a > b for a, b in combinations(places, 2))
        return turns != (-1 if swaps % 2 else 1)

    def _double_bond_flips(self, i: int) -> bool:
        for j, bond in self.bonds[i].items():
            twin = self.bonds[self.partner[i]].get(self.partner[j]) if bond.geometry else None
            if twin and twin.geometry:
                # E can become Z by a change of priorities alone, so compare the reference substituents.
                moved = sum(
                    self.partner[a + self.bonds[a][b].reference]
                    != self.partner[a] + self.bonds[self.partner[a]][self.partner[b]].reference
                    for a, b in ((i, j), (j, i))
                )
                return (bond.geometry != twin.geometry) != (moved == 1)
        return False


def stable_hash(value: object) -> int:
    """A signed 64-bit hash of a value's repr, the same in every process."""
    return int.from_bytes(blake2b(repr(value).encode(), digest_size=8).digest(), "little", signed=True)
