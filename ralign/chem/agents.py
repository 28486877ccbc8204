"""The agents of a well: from a name or SMILES to one spelling, and back to a name."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import replace
from functools import cache, lru_cache

from rdkit import Chem, rdBase

from ralign.chem.assets import asset_rows, listed
from ralign.chem.descriptors import CATEGORY
from ralign.chem.molecule import shortened
from ralign.chem.reagents import ROLES, Library, Substance, library
from ralign.errors import ReactionError

NONE = "none"

_BLANKS = frozenset(["", "-", "–", NONE, "nan", "n/a", "null", "blank", "no ligand", "no base", "no additive", "neat"])
_MAX_CHARACTERS = 2_000


@cache
def screen_library() -> Library:
    """The reagent library, and the further reagents of the shipped screens. The names are model-labelled."""
    further = (
        Substance(row["name"], row["smiles"], row["role"], row["name"], aliases=listed(row["aliases"]))
        for row in asset_rows("screen_reagents.tsv")
    )
    return Library([*library().substances, *further])


def is_blank(text: str) -> bool:
    return text.strip().casefold() in _BLANKS


@lru_cache(maxsize=20_000)
def read_agents(text: str) -> tuple[str, ...]:
    """The SMILES of each substance that a name, several names or a SMILES stands for. An unknown name is refused."""
    text, known = text.strip(), screen_library()
    if is_blank(text):
        return ()
    with rdBase.BlockLogs():
        mol = Chem.MolFromSmiles(text) if text.isascii() and " " not in text and len(text) < _MAX_CHARACTERS else None
    if mol is None or known.is_misread_as_smiles(text):
        found = [known.find(text)] if known.find(text) else known.resolve(text[:_MAX_CHARACTERS])
        return tuple(sorted({substance.smiles for substance in found if substance}))
    if "*" in text:
        raise ReactionError(f"The reagent {shortened(text)} has a generic R group (*). Give a real structure.")
    smiles = str(Chem.MolToSmiles(mol))
    reading = known.read([smiles])
    return tuple(sorted(substance.smiles for substance in reading.substances)) if reading.is_exact else (smiles,)


def as_category(name: str) -> str:
    """Stands in for the structure of a reagent that is known only by its name."""
    return CATEGORY + "_".join(name.casefold().split())


def agent_name(agents: str) -> str:
    """For SMILES with spaces between substances. Water comes last, as in THF/water."""
    names = [_name(smiles) for smiles in agents.split()]
    return "/".join(sorted(names, key=lambda name: name == "water")) or NONE


def substance_for(smiles: str, title: str) -> Substance:
    """From the library, or else made up, with the role that a column's title tells."""
    known = _substances().get(smiles)
    role = next((role for role in ROLES if role in (known.role if known else title)), "other reagent")
    return replace(known, role=role) if known else Substance(shortened(_name(smiles)), smiles, role)


def by_role(agents: Iterable[str], options: Mapping[str, Collection[str]]) -> dict[str, list[str]]:
    """Give each agent the role that it has among a model's options, or else its usual one."""
    roles: dict[str, list[str]] = {}
    for smiles in agents:
        substance = _substances().get(smiles)
        usual = substance.role if substance else "other reagent"
        held = [role for role, cells in options.items() if any(smiles in cell.split() for cell in cells)]
        roles.setdefault(usual if usual in held or not held else held[0], []).append(smiles)
    return roles


def _name(smiles: str) -> str:
    if smiles.startswith(CATEGORY):
        return smiles.removeprefix(CATEGORY).replace("_", " ")
    return substance.name if (substance := _substances().get(smiles)) else smiles


@cache
def _substances() -> dict[str, Substance]:
    return {substance.smiles: substance for substance in screen_library().substances}
