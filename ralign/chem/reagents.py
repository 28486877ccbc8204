"""The reagent library: named substances, found by name or from the loose fragments that records list."""

import difflib
import re
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from ralign.chem.assets import asset_rows, listed
from ralign.chem.ions import loose_ions
from ralign.chem.molecule import shortened
from ralign.errors import ReactionError

ROLES = (
    "catalyst",
    "ligand",
    "coupling agent",
    "oxidant",
    "reductant",
    "other reagent",
    "acid",
    "base",
    "solvent",
)
"""In the order in which a chemist writes them."""

COUNTER_IONS = frozenset(
    ["[H+]", "[Li+]", "[Na+]", "[K+]", "[Cs+]", "[Cl-]", "[Br-]", "[I-]", "F[B-](F)(F)F", "F[P-](F)(F)(F)(F)F"]
)
"""Ions that records lose or gain freely, because they came with a reactant."""

# Costs of reading fragments as substances. A whole substance costs 1, and the cheapest reading wins.
_SHORT_COUNT = 0.25
_LOST_ION = 0.7
_SPARE_ION = 0.6
_UNKNOWN = 10.0
_LATER_ROW = 1e-4  # ties go to the substance that the library lists first, which is the commoner one
_MAX_FRAGMENTS = 24  # the search is exponential in distinct ions; no real recipe comes near
_MAY_HOLD_METAL = re.compile(r"\.|\[(?:[A-Z][a-z]|[KVWY])")
_GRADE = re.compile(r"\s+\(.*\)$|,\s.*|\b(?:anhydrous|dry|aq|aqueous|conc|sat|cat)\b|^[\d.]+\s*(?:%|[MN]\s)", re.I)

Fragments = tuple[tuple[str, int], ...]


@dataclass(frozen=True)
class Substance:
    name: str
    """As chemists write it: K2CO3, DIPEA."""
    smiles: str
    role: str
    """One of ROLES."""
    full_name: str = field(default="", compare=False)
    formula: str = field(default="", compare=False)
    tags: frozenset[str] = field(default=frozenset(), compare=False, repr=False)
    """Behaviour that the label rules use; docs/data.md lists the tags."""
    spellings: tuple[str, ...] = field(default=(), compare=False, repr=False)
    """Other SMILES under which records list it."""
    aliases: tuple[str, ...] = field(default=(), compare=False, repr=False)

    def __hash__(self) -> int:
        return hash(self.name)


class Reading(NamedTuple):
    """What a list of fragments amounts to."""

    cost: float
    substances: frozenset[Substance]
    unknown: frozenset[str]

    @property
    def is_exact(self) -> bool:
        """Whether no ion was unknown, lost or spare."""
        return self.cost < len(self.substances) + _SPARE_ION


class Library:
    def __init__(self, substances: Iterable[Substance]) -> None:
        self.substances = tuple(substances)
        self._by_name: dict[str, Substance] = {}
        for substance in self.substances:
            for name in (substance.name, substance.full_name, *substance.aliases):
                self._by_name.setdefault(name_key(name), substance)
        self._cheapest = lru_cache(maxsize=200_000)(self._search)

    def named(self, name: str) -> Substance:
        """Find a substance by any of its names, whatever the letter case, hyphens or subscripts."""
        if substance := self._by_name.get(name_key(name)):
            return substance
        close = difflib.get_close_matches(name_key(name[:100]), self._by_name, n=1, cutoff=0.75)
        hint = f"Did you mean {self._by_name[close[0]].name}?" if close else "Write it as SMILES, or leave it out."
        raise ReactionError(f'"{name[:60]}" is neither a name in the reagent library nor valid SMILES. {hint}')

    def all_named(self, text: str) -> list[Substance]:
        """As `named`, for names that may be run together: THF/water."""
        if name_key(text) in self._by_name:
            return [self.named(text)]
        return [self.named(name) for name in re.split(r"/(?!C\b)|[ ,.]+", text) if name]

    def find(self, text: str) -> Substance | None:
        """The substance that a name or a SMILES stands for. Here a name wins: CO is carbon monoxide."""
        text = text.strip()
        if substance := self._by_name.get(name_key(text)) or self._by_name.get(name_key(_GRADE.sub("", text))):
            return substance
        is_smiles = 0 < len(text) < 1000 and text.isascii() and " " not in text
        reading = self.read([text]) if is_smiles else None
        is_one = reading is not None and len(reading.substances) == 1 and not reading.unknown
        return next(iter(reading.substances)) if reading and is_one else None

    def resolve(self, text: str) -> list[Substance]:
        """As `find`, but for several names too, and an unknown one is refused."""
        if re.search(r"[,;]\s", text):
            return [substance for part in re.split(r"[,;]\s+", text) for substance in self.resolve(part)]
        return [substance] if (substance := self.find(text)) else self.all_named(text)

    def is_misread_as_smiles(self, text: str) -> bool:
        """Whether a name such as NBS or KOCN also happens to be SMILES, for something that nobody means."""
        return name_key(text) in self._by_name and text.isupper() and bool(self.read([text]).unknown)

    def read(self, molecules: Iterable[str]) -> Reading:
        """Join loose ions into salts and merge spellings. Spare counter-ions are dropped."""
        fragments = Counter(ion for smiles in molecules for ion in loose_ions(smiles))
        if len(fragments) > _MAX_FRAGMENTS:
            return Reading(_UNKNOWN, frozenset(), frozenset(fragments))
        return self._cheapest(_frozen(fragments))

    def substances_in(self, molecules: Sequence[str]) -> frozenset[Substance]:
        """As `read`, but a molecule that the library lacks stays whole, as a reagent named by its SMILES."""
        reading = self.read(molecules)
        if not reading.unknown:
            return reading.substances
        unknown = [smiles for smiles in molecules if not reading.unknown.isdisjoint(loose_ions(smiles))]
        rest = self.read(smiles for smiles in molecules if smiles not in unknown)
        return rest.substances | {
            Substance(shortened(each), each, "other reagent") for each in [*unknown, *rest.unknown]
        }

    def sources_in(self, molecules: Sequence[str]) -> dict[Substance, list[str]]:
        """As `substances_in`, each with the molecules that it was read from: Pd2(dba)3 from Pd and dba."""
        sources = {}
        for substance in self.substances_in(molecules):
            ions = {ion for smiles in (substance.smiles, *substance.spellings) for ion in loose_ions(smiles)}
            telling = ions - COUNTER_IONS or ions
            sources[substance] = [each for each in molecules if not telling.isdisjoint(loose_ions(each))] or [
                *molecules
            ]
        return sources

    def substance_of(self, smiles: str) -> Substance | None:
        """The one substance that this canonical molecule or ion is, if the library has it."""
        if smiles not in self._spellings_with and not _MAY_HOLD_METAL.search(smiles):
            return None
        reading = self.read([smiles])
        return next(iter(reading.substances)) if len(reading.substances) == 1 and not reading.unknown else None

    def name_of(self, smiles: str) -> str:
        substance = self.substance_of(smiles)
        return substance.name if substance and loose_ions(substance.smiles) == loose_ions(smiles) else smiles

    def is_auxiliary(self, smiles: str) -> bool:
        """Whether this is a solvent, acid, base or the like, and so rarely a building block."""
        substance = self.substance_of(smiles)
        return smiles in COUNTER_IONS or (substance is not None and substance.role != "other reagent")

    @cached_property
    def _spellings_with(self) -> dict[str, list[tuple[Counter[str], Substance, float]]]:
        index = defaultdict(list)
        for row, substance in enumerate(self.substances):
            for smiles in (substance.smiles, *substance.spellings):
                spelling = Counter(loose_ions(smiles))
                for fragment in spelling:
                    index[fragment].append((spelling, substance, 1 + row * _LATER_ROW))
        return dict(index)

    def _search(self, fragments: Fragments) -> Reading:
        if not fragments:
            return Reading(0.0, frozenset(), frozenset())
        have = Counter(dict(fragments))
        first = fragments[0][0]
        rest = self._cheapest(fragments[1:])
        if first in COUNTER_IONS:
            best = rest._replace(cost=rest.cost + _SPARE_ION)
        else:
            best = Reading(rest.cost + _UNKNOWN, rest.substances, rest.unknown | {first})
        for spelling, substance, cost in self._spellings_with.get(first, ()):
            lost = spelling.keys() - have.keys()
            if lost and (first in COUNTER_IONS or not lost <= COUNTER_IONS):
                continue
            cost += _LOST_ION * len(lost) + _SHORT_COUNT * (spelling - have).total()
            # A record may list a substance several times.
            copies = max(1, min(have[ion] // count for ion, count in spelling.items() if ion not in lost))
            rest = self._cheapest(_frozen(have - Counter({ion: n * copies for ion, n in spelling.items()})))
            if substance in rest.substances:
                cost -= 1
            if rest.cost + cost < best.cost:
                best = Reading(rest.cost + cost, rest.substances | {substance}, rest.unknown)
        return best


@cache
def library() -> Library:
    """The shipped library, which is model-labelled."""
    return Library(
        Substance(
            row["name"],
            row["smiles"],
            row["role"],
            row["full_name"],
            row["formula"],
            frozenset(listed(row["tags"])),
            listed(row["spellings"]),
            listed(row["aliases"]),
        )
        for row in asset_rows("reagents.tsv")
    )


def in_reading_order(substances: Iterable[Substance]) -> tuple[Substance, ...]:
    return tuple(sorted(substances, key=lambda each: (ROLES.index(each.role), each.name == "water", each.name)))


def name_key(name: str) -> str:
    # The prime in N,N' tells two compounds apart; other apostrophes do not.
    return re.sub(r"[\s\-·.]|(?<!,n)'", "", unicodedata.normalize("NFKC", name).casefold().replace("’", "'"))


def _frozen(fragments: Counter[str]) -> Fragments:
    """Counter-ions come last, so that the search settles them after the ions that identify a substance."""
    return tuple(sorted(fragments.items(), key=lambda item: (item[0] in COUNTER_IONS, item[0])))
