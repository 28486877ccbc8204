"""SVG pictures of reactions and reagents."""

from collections import Counter
from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate, chain, pairwise

from rdkit import Chem
from rdkit.Chem import rdChemReactions
from rdkit.Chem.Draw import rdMolDraw2D
from rdkit.Geometry import Point2D

from ralign.chem.alignment import Alignment
from ralign.chem.graph import mol_of
from ralign.chem.layout import layout_of
from ralign.chem.reaction import Reaction

Colour = tuple[float, float, float]

CENTRE_COLOUR: Colour = (1.0, 0.88, 0.62)
CHANGED_COLOUR: Colour = (0.98, 0.66, 0.25)
ATTENTION_COLOUR: Colour = (0.2, 0.55, 0.9)
"""Attention runs from white to this. Blue against orange reads under every common colour blindness."""

_PIXELS_PER_UNIT = 19.0
_LINE = 28  # pixels
_LARGE_PART = 20  # characters of SMILES


def reaction_svg(alignment: Alignment, weights: Sequence[float] | None = None) -> str:
    """Shade the reaction centre or, if given, one weight from 0 to 1 for each atom, with the centre outlined."""
    drawer = rdMolDraw2D.MolDraw2DSVG(*_size_of(alignment))
    _draw_reaction(drawer, alignment, weights, 0)
    return _finished(drawer)


def plain_reaction_svg(reaction: Reaction) -> str:
    """A thumbnail, which needs no atom map."""
    drawer = rdMolDraw2D.MolDraw2DSVG(440, 100)
    _style(drawer).bondLineWidth = 1
    drawer.DrawReaction(rdChemReactions.ReactionFromSmiles(f"{'.'.join(reaction.reactants)}>>{reaction.product}"))
    return _finished(drawer)


def attention_figure(alignment: Alignment, centre: Sequence[float], other: Sequence[float], kind: str) -> bytes:
    """Both kinds of head on one scale, with a legend. `kind` is svg or png."""
    (width, height), peak = _size_of(alignment), max(*centre, *other)
    panel, width = height + _LINE, max(width, 22 * _LINE)
    drawer = (rdMolDraw2D.MolDraw2DSVG if kind == "svg" else rdMolDraw2D.MolDraw2DCairo)(width, 2 * (panel + _LINE))
    legend = f"0 to {peak:.0%} of the attention on one atom. Rings mark the reaction centre."
    for top, weights in ((_LINE, centre), (panel + _LINE, other)):
        _draw_reaction(drawer, alignment, [each / peak for each in weights], top)
    drawer.SetFillPolys(True)
    for step in range(10):
        drawer.SetColour(tint((step + 0.5) / 10))
        corner = Point2D(8 + 6 * step, 2 * panel + _LINE - 6)
        drawer.DrawRect(corner, corner + Point2D(6, 12), rawCoords=True)
    drawer.SetColour((0, 0, 0))
    drawer.SetFontSize(13)
    for text, x, y in (
        ("Reaction-centre heads", 8, 14),
        ("Other heads", 8, panel + 14),
        (legend, 76, 2 * panel + _LINE),
    ):
        drawer.DrawString(text, Point2D(x, y), 1, rawCoords=True)
    drawer.FinishDrawing()
    picture = drawer.GetDrawingText()
    return picture.encode() if isinstance(picture, str) else bytes(picture)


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


def molecule_svg(
    smiles: str, shares: Mapping[int, float] | None = None, labels: Mapping[int, str] | None = None
) -> str:
    """One molecule, with these atoms shaded by their share from 0 to 1, and labelled."""
    mol = Chem.Mol(mol_of(smiles))
    for i, label in (labels or {}).items():
        mol.GetAtomWithIdx(i).SetProp("atomNote", label)
    drawer = rdMolDraw2D.MolDraw2DSVG(520, 340)
    options = _style(drawer)
    options.fixedBondLength, options.annotationFontScale, options.highlightRadius = 48, 0.65, 0.35
    colours = {i: tint(0.08 + 0.92 * share) for i, share in (shares or {}).items()}
    rdMolDraw2D.PrepareAndDrawMolecule(
        drawer, mol, highlightAtoms=list(colours), highlightAtomColors=colours, highlightBonds=[]
    )
    return _finished(drawer)


def editor_smiles(*sides: str) -> str:
    """Kekulised and without agents, the only form that the Ketcher editor loads unharmed."""
    return ">>".join(Chem.MolToSmiles(mol_of(side), kekuleSmiles=True) for side in sides)


def css_colour(colour: Colour) -> str:
    return "#" + "".join(f"{round(255 * channel):02x}" for channel in colour)


def _size_of(alignment: Alignment) -> tuple[int, int]:
    layout = layout_of(alignment)
    return round(layout.width * _PIXELS_PER_UNIT), round(layout.height * _PIXELS_PER_UNIT)


def _draw_reaction(
    drawer: rdMolDraw2D.MolDraw2D, alignment: Alignment, weights: Sequence[float] | None, top: int
) -> None:
    mol, atoms, _, height = layout_of(alignment)
    if weights is None:
        colours = dict.fromkeys(alignment.centre, CENTRE_COLOUR) | dict.fromkeys(alignment.changed, CHANGED_COLOUR)
    else:
        colours = {i: tint(weight) for i, weight in enumerate(weights) if weight > 0.02}
    places = {i: place for place, i in enumerate(chain(*atoms))}
    colours = {places[i]: colour for i, colour in colours.items() if i in places}
    options = _style(drawer)
    options.padding, options.clearBackground = 0, top <= _LINE
    # The window is the whole picture, in the layout's units, with y running up.
    ceiling = height / 2 + top / _PIXELS_PER_UNIT
    floor, right = ceiling - drawer.Height() / _PIXELS_PER_UNIT, drawer.Width() / _PIXELS_PER_UNIT
    drawer.SetScale(drawer.Width(), drawer.Height(), Point2D(0, floor), Point2D(right, ceiling), mol)
    drawer.DrawMolecule(mol, highlightAtoms=list(colours), highlightAtomColors=colours, highlightBonds=[])
    _draw_signs(drawer, [len(each) for each in atoms], top + height * _PIXELS_PER_UNIT / 2)
    if weights is not None:
        drawer.SetColour(CHANGED_COLOUR)
        drawer.SetFillPolys(False)
        reach = Point2D(1, 1) * (0.58 * _PIXELS_PER_UNIT)
        for point in (drawer.GetDrawCoords(places[i]) for i in alignment.centre if i in places):
            drawer.DrawEllipse(point - reach, point + reach, rawCoords=True)


def _style(drawer: rdMolDraw2D.MolDraw2D) -> rdMolDraw2D.MolDrawOptions:
    options = drawer.drawOptions()
    options.useBWAtomPalette()
    options.highlightRadius = 0.55
    options.bondLineWidth = 1.5
    options.continuousHighlight = options.atomHighlightsAreCircles = True
    return options


def _draw_signs(drawer: rdMolDraw2D.MolDraw2D, sizes: list[int], y: float) -> None:
    """A plus between reactants and the arrow, each midway between the molecules as they were drawn."""
    spans = [[drawer.GetDrawCoords(i).x for i in range(*ends)] for ends in pairwise(accumulate(sizes, initial=0))]
    *pluses, arrow = ((max(left) + min(right)) / 2 for left, right in pairwise(spans))
    drawer.SetColour((0, 0, 0))
    for x in pluses:
        drawer.DrawLine(Point2D(x - 5, y), Point2D(x + 5, y), rawCoords=True)
        drawer.DrawLine(Point2D(x, y - 5), Point2D(x, y + 5), rawCoords=True)
    drawer.DrawArrow(Point2D(arrow - 24, y), Point2D(arrow + 24, y), True, 0.2, 0.4, rawCoords=True)


def tint(weight: float) -> Colour:
    red, green, blue = (1 + (channel - 1) * weight for channel in ATTENTION_COLOUR)
    return red, green, blue


def _finished(drawer: rdMolDraw2D.MolDraw2DSVG) -> str:
    drawer.FinishDrawing()
    text: str = drawer.GetDrawingText()
    return text[text.index("<svg") :]
