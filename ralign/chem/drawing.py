"""SVG pictures of reactions and reagents."""

from collections import Counter
from collections.abc import Sequence
from functools import lru_cache
from itertools import accumulate, chain, pairwise

from rdkit import Chem
from rdkit.Chem.Draw import rdMolDraw2D
from rdkit.Geometry import Point2D

from ralign.chem.alignment import Alignment
from ralign.chem.graph import mol_of
from ralign.chem.layout import layout_of

Colour = tuple[float, float, float]

CENTRE_COLOUR: Colour = (1.0, 0.88, 0.62)
CHANGED_COLOUR: Colour = (0.98, 0.66, 0.25)
ATTENTION_COLOUR: Colour = (0.2, 0.55, 0.9)
"""Attention runs from white to this. Blue against orange reads under every common colour blindness."""

_PIXELS_PER_UNIT = 19.0
_LARGE_PART = 20  # characters of SMILES


def reaction_svg(alignment: Alignment, weights: Sequence[float] | None = None) -> str:
    """Shade the reaction centre or, if given, one weight from 0 to 1 for each atom."""
    mol, atoms, width, height = layout_of(alignment)
    if weights is None:
        colours = dict.fromkeys(alignment.centre, CENTRE_COLOUR) | dict.fromkeys(alignment.changed, CHANGED_COLOUR)
    else:
        colours = {i: _tint(weight) for i, weight in enumerate(weights) if weight > 0.02}
    colours = {place: colours[i] for place, i in enumerate(chain(*atoms)) if i in colours}
    drawer = rdMolDraw2D.MolDraw2DSVG(round(width * _PIXELS_PER_UNIT), round(height * _PIXELS_PER_UNIT))
    options = drawer.drawOptions()
    options.useBWAtomPalette()
    options.padding = 0
    options.highlightRadius = 0.55
    options.bondLineWidth = 1.5
    options.continuousHighlight = options.atomHighlightsAreCircles = True
    drawer.SetScale(drawer.Width(), drawer.Height(), Point2D(0, -height / 2), Point2D(width, height / 2), mol)
    drawer.DrawMolecule(mol, highlightAtoms=list(colours), highlightAtomColors=colours, highlightBonds=[])
    _draw_signs(drawer, [len(each) for each in atoms])
    return _finished(drawer)


@lru_cache(maxsize=1024)
def substance_svg(smiles: str) -> str:
    """A large ligand is drawn once, with its count, so that Pd(PPh3)4 stays legible."""
    parts = Counter(smiles.split("."))
    repeated = {part: count for part, count in parts.items() if count > 1 and len(part) > _LARGE_PART}
    mol = mol_of(".".join((parts - Counter(repeated) + Counter(set(repeated))).elements()))
    drawer = rdMolDraw2D.MolDraw2DSVG(min(150, 45 + 7 * mol.GetNumAtoms()), 88)
    options = drawer.drawOptions()
    options.useBWAtomPalette()
    options.fixedBondLength = 18
    options.bondLineWidth = 1.1
    options.minFontSize = 8
    options.legendFontSize = 10
    options.legendFraction = 0.2
    rdMolDraw2D.PrepareAndDrawMolecule(drawer, mol, legend=" ".join(f"ligand x {n}" for n in repeated.values()))
    return _finished(drawer)


def editor_smiles(alignment: Alignment) -> str:
    """Kekulised and without agents, the only form that the Ketcher editor loads unharmed."""
    sides = (mol_of(side.smiles) for side in (alignment.reactants, alignment.product))
    return ">>".join(Chem.MolToSmiles(side, kekuleSmiles=True) for side in sides)


def css_colour(colour: Colour) -> str:
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in colour)


def _draw_signs(drawer: rdMolDraw2D.MolDraw2DSVG, sizes: list[int]) -> None:
    """A plus between reactants and the arrow, each midway between the molecules as they were drawn."""
    spans = [[drawer.GetDrawCoords(i).x for i in range(*ends)] for ends in pairwise(accumulate(sizes, initial=0))]
    *pluses, arrow = ((max(left) + min(right)) / 2 for left, right in pairwise(spans))
    y = drawer.Height() / 2
    drawer.SetColour((0, 0, 0))
    for x in pluses:
        drawer.DrawLine(Point2D(x - 5, y), Point2D(x + 5, y), rawCoords=True)
        drawer.DrawLine(Point2D(x, y - 5), Point2D(x, y + 5), rawCoords=True)
    drawer.DrawArrow(Point2D(arrow - 24, y), Point2D(arrow + 24, y), True, 0.2, 0.4, rawCoords=True)


def _tint(weight: float) -> Colour:
    red, green, blue = (1 + (channel - 1) * weight for channel in ATTENTION_COLOUR)
    return red, green, blue


def _finished(drawer: rdMolDraw2D.MolDraw2DSVG) -> str:
    drawer.FinishDrawing()
    text: str = drawer.GetDrawingText()
    return text[text.index("<svg") :]
