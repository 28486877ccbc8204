"""A reaction's atoms divided into named groups, and the reaction with one of them replaced by hydrogen."""

from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache, lru_cache

from rdkit import Chem, rdBase

from ralign.chem.alignment import Alignment
from ralign.chem.assets import asset_rows
from ralign.chem.graph import mol_of
from ralign.chem.parser import parse_reaction
from ralign.chem.reaction import NO_SOURCE
from ralign.chem.understanding import MappedReaction, understand
from ralign.errors import ReactionError

REACTANT, PRODUCT, BOTH = "reactant", "product", "both sides"


@dataclass(frozen=True)
class Group:
    name: str
    side: str
    atoms: frozenset[int]
    """Numbered as in `Alignment`."""

    def __str__(self) -> str:
        return f"{self.name} ({self.side})"


@lru_cache(maxsize=32)
def groups_of(alignment: Alignment) -> tuple[Group, ...]:
    """Every atom is in one group. A group that comes through the reaction counts once, with both its copies."""
    before = dict(_named(mol_of(alignment.reactants.smiles), 0))
    groups = []
    for atoms, name in _named(mol_of(alignment.product.smiles), alignment.product_start):
        sources = frozenset(alignment.partner[i] for i in atoms)
        if before.get(sources) == name:
            del before[sources]
            groups.append(Group(name, BOTH, atoms | sources))
        else:
            groups.append(Group(name, PRODUCT, atoms))
    groups = [Group(name, REACTANT, atoms) for atoms, name in before.items()] + groups
    totals, numbers = Counter(map(str, groups)), Counter[str]()
    for place, group in enumerate(groups):
        numbers[str(group)] += 1
        if totals[str(group)] > 1:
            groups[place] = replace(group, name=f"{group.name} {numbers[str(group)]}")
    return tuple(groups)


def atoms_cut_with(alignment: Alignment, group: Group) -> set[int] | None:
    """The group's product atoms and all that hangs on them; None unless one single bond holds these to the rest."""
    if group.side != BOTH or not group.atoms.isdisjoint(alignment.changed):
        return None
    product = set(range(alignment.product_start, len(alignment.atoms)))
    kept = _reached(alignment.bonds, min(alignment.changed & product), product - group.atoms)
    cut = product - kept
    orders = [bond.order for i in cut for j, bond in alignment.bonds[i].items() if j in kept]
    is_spectator = cut.isdisjoint(alignment.changed) and all(alignment.partner[i] != NO_SOURCE for i in cut)
    return cut if orders == [1] and is_spectator else None


def without_group(reaction: MappedReaction, group: Group) -> MappedReaction:
    """The same reaction with hydrogen in the group's place, on both sides."""
    alignment = reaction.alignment
    cut = atoms_cut_with(alignment, group)
    if cut is None:
        raise ReactionError(f"The {group.name} reacts or joins two parts, so hydrogen cannot replace it.")
    cut |= {alignment.partner[i] for i in cut}
    sides = []
    for side, first in ((alignment.reactants, 0), (alignment.product, alignment.product_start)):
        mol = Chem.RWMol(mol_of(side.smiles))
        mol.BeginBatchEdit()
        for i in range(first, first + len(side.atoms)):
            if i not in cut:
                twin = alignment.partner[i]
                mol.GetAtomWithIdx(i - first).SetAtomMapNum(0 if twin == NO_SOURCE else min(i, twin) + 1)
            elif cut.issuperset(alignment.bonds[i]):
                mol.RemoveAtom(i - first)
            else:
                mol.ReplaceAtom(i - first, Chem.Atom(1))  # in place, so that a stereocentre keeps its hand
        mol.CommitBatchEdit()
        with rdBase.BlockLogs():
            sides.append(Chem.MolToSmiles(Chem.RemoveHs(mol)))
    return replace(understand(parse_reaction(">>".join(sides))), agents=reaction.agents)


def _named(mol: Chem.Mol, first: int) -> Iterator[tuple[frozenset[int], str]]:
    free = set(range(mol.GetNumAtoms()))
    for name, pattern in _patterns():
        for match in mol.GetSubstructMatches(pattern):
            if free.issuperset(match):
                free.difference_update(match)
                yield frozenset(first + i for i in match), name
    atoms = list(mol.GetAtoms())
    kinds = [(atom.GetIsAromatic(), atom.IsInRing()) for atom in atoms]
    # Two rings joined by a plain bond are two groups.
    links = [
        [
            b.GetOtherAtomIdx(i)
            for b in atom.GetBonds()
            if b.IsInRing() == kinds[i][1] and kinds[b.GetOtherAtomIdx(i)] == kinds[i]
        ]
        for i, atom in enumerate(atoms)
    ]
    while free:
        members = _reached(links, min(free), free)
        free -= members
        (is_aromatic, in_ring), symbols = kinds[min(members)], {atoms[i].GetSymbol() for i in members}
        if is_aromatic:
            name = "arene ring" if symbols == {"C"} else "heteroarene ring"
        else:
            name = "ring carbons" if in_ring else "alkyl" if "C" in symbols else "".join(sorted(symbols))
        yield frozenset(first + i for i in members), name


def _reached(neighbours: Sequence[Collection[int]], start: int, allowed: set[int]) -> set[int]:
    found, stack = {start}, [start]
    while stack:
        new = allowed.intersection(neighbours[stack.pop()]) - found
        found |= new
        stack.extend(new)
    return found


@cache
def _patterns() -> list[tuple[str, Chem.Mol]]:
    """In order of priority. The names are model-labelled."""
    return [(row["name"], Chem.MolFromSmarts(row["smarts"])) for row in asset_rows("groups.tsv")]
