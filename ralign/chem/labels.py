"""From a record's raw agents to its label: the substances in the flask during the reaction.

Patents list what was used for quench, extraction and drying along with the reagents. Each rule below names what
it takes to be work-up. The rules and the tags they read are model-labelled.
"""

from collections.abc import Callable
from functools import lru_cache

from ralign.chem.reagents import Substance, library
from ralign.chem.traits import Trait

Label = frozenset[Substance]

_ALCOHOLS = frozenset(["MeOH", "EtOH", "i-PrOH"])
_CHLORINATED = frozenset(["DCM", "CHCl3"])
_POLAR_APROTIC = frozenset(["DMF", "DMSO", "NMP", "DMA"])
_IMMISCIBLE = _CHLORINATED | {"DCE", "toluene", "benzene", "xylene", "CCl4", "EtOAc", "Et2O"}
_DESTROYED_BY_ALCOHOL = frozenset(
    ["LiAlH4", "DIBAL-H", "BBr3", "BCl3", "BH3", "BH3·SMe2", "n-BuLi", "t-BuLi", "s-BuLi", "LDA", "AlMe3", "TMSI"]
)
_DILUTE_ACIDS = frozenset(["HCl", "NH4Cl", "oxalic acid", "NaH2PO4", "KH2PO4"])
_HYDROGEN_DONORS = frozenset(["HCO2H", "N2H4"])


@lru_cache(maxsize=300_000)
def label_of(agents: str, traits: int) -> Label | None:
    """None if the library cannot express these agents; empty if they were all work-up."""
    reading = library().read(agents.split(".") if agents else [])
    if reading.unknown:
        return None
    label = reading.substances
    for rule in _WORK_UP_RULES:
        label -= rule(label, Trait(traits))
    if _lacks_hydrogen(label, Trait(traits)):
        label |= {library().named("H2")}
    if Trait.MAKES_ACID in Trait(traits) and _hydroxides(label):
        label |= {library().named("water")}  # "2 M NaOH" is recorded without its water
    return label


def _tagged(label: Label, *tags: str) -> Label:
    return frozenset(substance for substance in label if not substance.tags.isdisjoint(tags))


def _of_role(label: Label, *roles: str) -> Label:
    return frozenset(substance for substance in label if substance.role in roles)


def _called(label: Label, *names: str) -> Label:
    return frozenset(substance for substance in label if substance.name in names)


def _hydroxides(label: Label) -> Label:
    return frozenset(substance for substance in label if "[OH-]" in substance.smiles)


def _washes_and_drying_agents(label: Label, traits: Trait) -> Label:
    # Sodium chloride in wet DMSO is the Krapcho decarboxylation.
    is_krapcho = _called(label, "DMSO") and not label - _of_role(label, "solvent") - _tagged(label, "work_up")
    return _tagged(label, "work_up") - (_called(label, "NaCl") if is_krapcho else frozenset())


def _sulfite_quench(label: Label, traits: Trait) -> Label:
    oxidants = _of_role(label, "oxidant") | _called(label, "Br2", "I2", "NBS", "NIS", "NCS", "ICl", "OsO4")
    return _tagged(_of_role(label, "reductant"), "quench") if oxidants else frozenset()


def _neutralisation(label: Label, traits: Trait) -> Label:
    """A protic acid and a base were not in the flask together: one of them came afterwards."""
    acids = frozenset(s for s in _of_role(label, "acid") if "dry" not in s.tags)
    dilute, neutralisers = _called(acids, *_DILUTE_ACIDS), _tagged(label, "neutraliser")
    if Trait.ACID_CLEAVAGE in traits or _tagged(label, "needs_acid") or _called(label, "HNO3"):
        return neutralisers if acids or _called(label, "SnCl2") else frozenset()
    if Trait.MAKES_ACID in traits and _hydroxides(label):
        return acids
    ammonia_source = _called(label, "NH4Cl") if _of_role(label, "coupling agent") else frozenset()
    if _called(label, "NaBH3CN", "NaBH(OAc)3"):
        return dilute | neutralisers - _called(label, "NH3")
    strong = _tagged(_of_role(label, "base"), "dry") | _tagged(label, "hydride") | _called(label, "NaOMe", "NaOEt")
    if strong:
        return _tagged(acids, "quench") | (_called(acids, "AcOH") if _of_role(strong, "base") else frozenset())
    if acids - dilute - _called(acids, "AcOH"):
        return neutralisers
    others = _of_role(label, "base", "coupling agent") | _tagged(label, "dry") | _called(label, "TBAF")
    return dilute - ammonia_source if others else frozenset()


def _basic_wash(label: Label, traits: Trait) -> Label:
    """Aqueous base beside a reagent that water would destroy, or bicarbonate beside the real base."""
    if Trait.MAKES_ACID in traits or _called(label, "H2O2"):
        return frozenset()
    washes = _called(label, "NaHCO3", "KHCO3")
    sensitive = _tagged(label, "dry") - _called(label, "NaH", "KOt-Bu", "NaOt-Bu")
    # With an acylating or sulfonylating agent and no other base, the aqueous base is the base.
    is_spare = _of_role(label, "base") - _tagged(label, "neutraliser") or sensitive - _tagged(sensitive, "gives_atoms")
    if sensitive and is_spare and not _of_role(label, "catalyst"):
        return _called(label, "NaHCO3", "KHCO3", "NaOH", "KOH", "Na2CO3")
    return washes if _of_role(label, "base") - washes - _called(label, "NH3") else frozenset()


def _alcohol_quench(label: Label, traits: Trait) -> Label:
    return _called(label, *_ALCOHOLS) if _called(label, *_DESTROYED_BY_ALCOHOL) else frozenset()


def _water_quench(label: Label, traits: Trait) -> Label:
    water = _called(label, "water")
    solvents = _of_role(label, "solvent") - water
    if Trait.LOSES_BORON in traits or (_tagged(label, "aqueous") and not _tagged(label, "dry")):
        return frozenset()
    if Trait.HYDROLYSIS in traits and not _tagged(label, "dry", "hydride"):
        return frozenset()
    if _tagged(label, "dry") and not (Trait.MAKES_ACID in traits and _tagged(label, "aqueous")):
        return water
    if not solvents:
        return water if _called(label, "pyridine", "AcOH", "Et3N") else frozenset()
    if _called(solvents, *_POLAR_APROTIC):
        return water
    if _called(label, "NaHCO3", "Na2CO3", "KHCO3", "HCl", "NH3"):
        return frozenset()
    has_organic_base = any("+" not in base.smiles for base in _of_role(label, "base"))
    is_dry_medium = _called(label, *_IMMISCIBLE, "K2CO3", "Cs2CO3")
    return water if has_organic_base or is_dry_medium or _tagged(label, "hydride") else frozenset()


def _extraction_solvents(label: Label, traits: Trait) -> Label:
    solvents = _of_role(label, "solvent") - _called(label, "water")
    extractants = _tagged(solvents, "extraction")
    if _tagged(label, "hydrogenation"):
        extractants -= _called(label, "EtOAc")
    if solvents - extractants or _called(label, "pyridine", "AcOH", "TFA"):
        # DCM boils too low for a cross-coupling or a reaction in DMSO, unless that is a Swern oxidation.
        is_coupling = _of_role(label, "base") and any("Pd" in substance.smiles for substance in label)
        is_hot = _called(label, "DMSO", "NMP", "DMA") and not _called(label, "(COCl)2", "SO3·pyridine", "TFAA")
        spare = _called(solvents, *_CHLORINATED) if is_coupling or is_hot else frozenset()
        return extractants | (spare if solvents - extractants - spare else frozenset())
    # Only extraction solvents are listed, so the most polar of them was the medium.
    medium = _called(extractants, "Et2O") if _tagged(label, "hydride") else _called(extractants, "EtOAc", "Et2O")
    return extractants - medium if medium else frozenset()


def _lacks_hydrogen(label: Label, traits: Trait) -> bool:
    """Patents often leave the gas out of a hydrogenation."""
    has_source = _of_role(label, "reductant") or _called(label, *_HYDROGEN_DONORS)
    is_reduction = Trait.GAINS_HYDROGEN in traits and Trait.LOSES_BORON not in traits
    return bool(_tagged(label, "hydrogenation")) and is_reduction and not has_source


_WORK_UP_RULES: tuple[Callable[[Label, Trait], Label], ...] = (
    _washes_and_drying_agents,
    _sulfite_quench,
    _neutralisation,
    _basic_wash,
    _alcohol_quench,
    _water_quench,
    _extraction_solvents,
)
