"""The one parser: reaction SMILES or an RXN block becomes a `Reaction`, or a refusal that names the cause."""

import re
from collections import Counter
from pathlib import Path

from rdkit import Chem, rdBase
from rdkit.Chem import rdChemReactions

from ralign.chem.molecule import Molecule, explain_unreadable, read_molecules
from ralign.chem.products import main_product
from ralign.chem.reaction import NO_SOURCE, Reaction
from ralign.chem.reaction_files import REACTION_SUFFIXES
from ralign.chem.reagents import library
from ralign.chem.tables import open_table
from ralign.errors import ReactionError, TableError

MAX_CHARACTERS = 20_000
MAX_RXN_CHARACTERS = 500_000
MAX_ATOMS = 1_500
MAX_MOLECULES = 60

_EXAMPLE = "CC(=O)Cl.NCc1ccccc1>>CC(=O)NCc1ccccc1"
_SEPARATOR = re.compile(r"(?<!-)>")  # "->" inside a molecule is a dative bond
_TYPED_ARROW = re.compile(r"\s*(?:[→⟶⇒⟹➔➜➝➞⇌⇄]|=+>+|--+>+|[–—]+>|->>|>>)\s*|\s+->\s*|->\s+")
_TYPED_PLUS = re.compile(r"\s*\+\s*(?![^\[\]]*\])|\s+\.\s*|\.\s+")
_AMOUNT = re.compile(
    r"(?<![^\s,;(])(?:[-−]?\d+(?:\.\d+)?\s*(?:°\s*C|º\s*C|h|hrs?|min|eq\.?|equiv\.?|mol\s*%|%|M|N|atm|bar|psi)"
    r"|-?\d+ C|r\.?t\.?|RT|reflux|heat|overnight|cat\.|aq\.?)(?![^\s,;)])"
)
_EXTENSION = re.compile(r"\s\|[^|]*\|")


def read_reaction(source: str | Path) -> Reaction:
    """Read reaction SMILES, an RXN block, or the RXN, RDF or CDXML file that `source` names."""
    if isinstance(source, str) and not is_file_name(source):
        return parse_reaction(source)
    try:
        file = open_table(Path(source))
        texts = file.head.reactions()
    except TableError as error:
        raise ReactionError(str(error)) from None
    if file.count > 1:
        raise ReactionError(f"{file.path.name} holds {file.count} reactions. Run it as a batch: `ralign batch`.")
    return parse_reaction("".join(texts))


def parse_reaction(text: str) -> Reaction:
    """Read reaction SMILES, with CXSMILES or typed arrows, or an RXN block. Never opens a file."""
    text = text.strip().lstrip("\ufeff")
    is_block = text.startswith("$RXN")
    limit = MAX_RXN_CHARACTERS if is_block else MAX_CHARACTERS
    if not text:
        raise ReactionError(f"There is no reaction here. Draw one, or write it like {_EXAMPLE}.")
    if len(text) > limit:
        raise ReactionError(f"This text is longer than {limit:,} characters. Give one reaction at a time.")
    notes: list[str] = []
    with rdBase.BlockLogs():
        drawn = _read_block(text, notes) if is_block else _read_smiles(text, notes)
        templates = drawn.GetReactants(), drawn.GetAgents(), drawn.GetProducts()
        if sum(mol.GetNumAtoms() for side in templates for mol in side) > MAX_ATOMS:
            raise ReactionError(
                f"This reaction has more than {MAX_ATOMS:,} atoms. Cut the molecules down to the part that reacts."
            )
        reactants, agents, products = (
            read_molecules(side, role, is_block, notes)
            for side, role in zip(templates, ("Reactant", "Agent", "Product"), strict=True)
        )
    if len(reactants) + len(agents) + len(products) > MAX_MOLECULES:
        raise ReactionError(f"This has more than {MAX_MOLECULES} molecules and ions. Draw each one once.")
    if not reactants:
        raise ReactionError("There is no reactant. Draw the starting material to the left of the arrow.")
    if not products:
        raise ReactionError("There is no product. Draw the product that you want to the right of the arrow.")
    product = main_product(products, reactants, notes)
    # An agent that carries the product's map numbers is a reactant, wherever it was written.
    numbers = set(product.numbers) - {0}
    reactants = sorted(reactants + [agent for agent in agents if numbers.intersection(agent.numbers)])
    agents = sorted(agent for agent in agents if not numbers.intersection(agent.numbers))
    given_map = _given_map(reactants, product, notes)
    return Reaction(
        tuple(reactant.smiles for reactant in reactants),
        product.smiles,
        tuple(agent.smiles for agent in agents),
        given_map,
        tuple(dict.fromkeys(notes)),
    )


def parse_molecules(text: str) -> list[str]:
    """Canonical SMILES of molecules given without an arrow. Of a whole reaction, its reactants."""
    if has_arrow(text):
        return list(parse_reaction(text).reactants)
    if not text.strip():
        raise ReactionError("There is no structure here. Draw one, or paste its SMILES.")
    body, bar, extension = text.strip().partition(" |")
    # A product that nobody means lets the one parser check the molecules.
    return list(parse_reaction(f"{body}>>[He]{bar}{extension}").reactants)


def is_file_name(text: str) -> bool:
    return "\n" not in text and text.lower().rpartition(".")[2] in REACTION_SUFFIXES


def has_arrow(text: str) -> bool:
    return bool(_SEPARATOR.search(text) or _TYPED_ARROW.search(text) or "$RXN" in text)


def _read_block(text: str, notes: list[str]) -> rdChemReactions.ChemicalReaction:
    try:
        drawn = rdChemReactions.ReactionFromRxnBlock(text + "\n")
    except (ValueError, RuntimeError):
        raise ReactionError(
            "This RXN file is cut short or damaged. Save the reaction again from your drawing program."
        ) from None
    if text.count("$MOL") > len(drawn.GetReactants()) + len(drawn.GetAgents()) + len(drawn.GetProducts()):
        notes.append("The file holds more molecules than its header counts. The extra ones were ignored.")
    return drawn


def _read_smiles(text: str, notes: list[str]) -> rdChemReactions.ChemicalReaction:
    if len(_SEPARATOR.findall(text)) > 2 and "\n" in text:
        raise ReactionError("There are several reactions here. Give one at a time, or run a table as a batch.")
    text = " ".join(text.split())
    extension = _EXTENSION.search(text)
    body = _TYPED_ARROW.sub(">>", text[: extension.start()] if extension else text)
    if not _SEPARATOR.search(body):
        body = body.replace("->", ">>")
    parts = [part.strip() for part in _SEPARATOR.split(body)]
    if len(parts) == 1:
        raise ReactionError(f"This has no reaction arrow. Draw an arrow and the product, or write it like {_EXAMPLE}.")
    if len(parts) == 2:
        raise ReactionError("The arrow is incomplete. Write reactants>>product, or reactants>agents>product.")
    if len(parts) > 3:
        raise ReactionError("This has more than one step. Split it at each arrow and ask for one step at a time.")
    # "~" joins the ions of a salt in some programs. Salts are regrouped by charge later.
    left, right = (_TYPED_PLUS.sub(".", part).replace("~", ".") for part in parts[::2])
    right, _, title = right.partition(" ")
    if title:
        notes.append(f'"{title}" after the product was taken as a title.')
    if amounts := _AMOUNT.findall(parts[1]):
        notes.append(f"Amounts, temperature and time are not modelled, and were ignored: {', '.join(amounts)}.")
    sides = {"Reactant": left, "Agent": agents_as_smiles(_AMOUNT.sub("", parts[1])), "Product": right}
    smiles = ">".join(sides.values())
    if smiles.isascii() and " " not in smiles:
        try:
            return rdChemReactions.ReactionFromSmiles(smiles + (extension.group() if extension else ""))
        except (ValueError, RuntimeError):
            pass
    raise ReactionError(explain_unreadable(sides))


def agents_as_smiles(text: str) -> str:
    """Replace reagent names over the arrow by their structures."""
    pieces = re.split(r",\s+|;|\s+(?:\+|and)\s+", text.replace("()", ""))
    words = list(filter(None, (piece.strip(" ,") for piece in pieces)))
    found = []
    for word in words:
        smiles = word.replace("~", ".")
        # A valid SMILES wins over a name: CO is methanol here.
        if smiles.isascii() and " " not in smiles and Chem.MolFromSmiles(smiles) is not None:
            found.append(library().named(word).smiles if library().is_misread_as_smiles(word) else smiles)
        else:
            found.extend(substance.smiles for substance in library().all_named(word))
    return ".".join(found)


def _given_map(reactants: list[Molecule], product: Molecule, notes: list[str]) -> tuple[int, ...] | None:
    left = [number for reactant in reactants for number in reactant.numbers]
    if not any(left) and not any(product.numbers):
        return None
    for side in (left, product.numbers):
        repeated = [number for number, count in Counter(side).items() if number and count > 1]
        if repeated:
            notes.append(f"Map number {repeated[0]} is used twice on one side, so the atoms were mapped afresh.")
            return None
    atom_of = {number: index for index, number in enumerate(left) if number}
    return tuple(atom_of.get(number, NO_SOURCE) for number in product.numbers)
