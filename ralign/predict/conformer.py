"""A 3D view of one molecule of a reaction, coloured by attention."""

import base64
import json
import os
from functools import lru_cache
from pathlib import Path

import py3Dmol
from rdkit import Chem, rdBase
from rdkit.Chem import rdDistGeom, rdForceFieldHelpers, rdMolTransforms

from ralign.chem.alignment import Alignment
from ralign.chem.drawing import css_colour, tint
from ralign.chem.graph import mol_of
from ralign.errors import RAlignError
from ralign.predict.attention import Attention

SETTING = "RALIGN_3DMOL"
MAX_ATOMS = 100
HEIGHT = 400

_FAILURE = (
    f"The 3D viewer could not start. It needs WebGL, and the internet or a copy of 3Dmol-min.js named in {SETTING}."
)


def weights_by_molecule(
    alignment: Alignment, attention: Attention
) -> dict[str, tuple[str, tuple[float, ...], tuple[float, ...]]]:
    """Each molecule's SMILES, and its atoms' weights under both kinds of head, on the scale of the 2D pictures."""
    titles = [f"Reactant {number}" for number in range(1, len(alignment.reactants.molecules) + 1)]
    peak, found, first = max(attention.centre_heads + attention.other_heads), {}, 0
    for title, smiles in zip(
        [*titles, "Product"], [*alignment.reactants.molecules, alignment.product.smiles], strict=True
    ):
        span = slice(first, first + mol_of(smiles).GetNumAtoms())
        centre, other = (
            tuple(w / peak for w in half[span]) for half in (attention.centre_heads, attention.other_heads)
        )
        found[title], first = (smiles, centre, other), span.stop
    return found


@lru_cache(maxsize=32)  # py3Dmol stamps its HTML with the time, and a new string would reload the frame
def viewer_html(smiles: str, weights: tuple[float, ...]) -> str:
    """A page for an iframe. `weights` run from 0 to 1, one for each atom. It holds no text that a user typed."""
    mol, local = _conformer(smiles), os.environ.get(SETTING)
    view = py3Dmol.view(width="100%", height=HEIGHT, **({"js": _as_address(Path(local))} if local else {}))
    view.addModel(Chem.MolToMolBlock(mol), "sdf")
    for atom, weight in zip(mol.GetAtoms(), weights, strict=True):
        place = {"index": atom.GetIdx()}
        sphere = {"radius": 0.3 + 0.4 * weight, "color": css_colour(tint(weight))}
        view.setStyle(place, {"stick": {"radius": 0.12, "color": "#b8bec6"}, "sphere": sphere})
        if atom.GetAtomicNum() != 6:
            view.addLabel(
                atom.GetSymbol(), {"fontColor": "black", "showBackground": False, "alignment": "center"}, place
            )
    view.zoomTo()
    # py3Dmol leaves the frame blank if its script does not load.
    watch = (
        f"const fail = () => {{ document.body.textContent = {json.dumps(_FAILURE)}; }};"
        "window.addEventListener('error', fail, true); window.addEventListener('unhandledrejection', fail);"
    )
    return f'<body style="margin:0;font:15px sans-serif"><script>{watch}</script>{view.write_html()}</body>'


@lru_cache(maxsize=16)
def _conformer(smiles: str) -> Chem.Mol:
    if mol_of(smiles).GetNumAtoms() > MAX_ATOMS:
        raise RAlignError(f"The 3D view takes molecules of up to {MAX_ATOMS} heavy atoms. Choose a smaller one.")
    mol, settings = Chem.AddHs(mol_of(smiles)), rdDistGeom.ETKDGv3()
    settings.randomSeed, settings.useRandomCoords, settings.timeout = 1, True, 5
    with rdBase.BlockLogs():
        if rdDistGeom.EmbedMolecule(mol, settings) < 0:
            raise RAlignError("No 3D shape was found for this molecule. Check its stereocentres and small rings.")
        rdForceFieldHelpers.MMFFOptimizeMolecule(mol, maxIters=100)
    drawn, shape = Chem.Mol(mol_of(smiles)), Chem.Conformer(mol_of(smiles).GetNumAtoms())
    shape.SetPositions(mol.GetConformer().GetPositions()[: drawn.GetNumAtoms()])  # the added hydrogens come last
    drawn.AddConformer(shape)
    rdMolTransforms.CanonicalizeConformer(drawn.GetConformer())  # its widest face towards the viewer
    return drawn


def _as_address(script: Path) -> str:
    try:
        return f"data:text/javascript;base64,{base64.b64encode(script.read_bytes()).decode()}"
    except OSError as error:
        raise RAlignError(f"Cannot open {script}: {error.strerror}. Correct {SETTING}, or remove it.") from None
