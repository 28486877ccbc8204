"""Trains the missing shipped plate models, on all their rows: `python -m ralign.train.shipped PLATES_FOLDER`."""

import sys
from pathlib import Path
from typing import Literal, NamedTuple

from ralign.nn.storage import CARD, save_card
from ralign.paths import PRETRAINED
from ralign.progress import terminal_progress
from ralign.train.fitting import Recipe
from ralign.train.regression import train_regression


class _Plate(NamedTuple):
    task: Literal["yield", "selectivity"]
    title: str
    covers: str
    limit: str
    source: str


PLATES = {
    "buchwald_hartwig": _Plate(
        "yield",
        "Buchwald-Hartwig plate",
        "p-toluidine with 15 aryl and pyridyl halides, 4 Buchwald ligands, 3 organic bases and an isoxazole additive, "
        "in DMSO at 60 °C",
        "These are assay yields from nanomole wells. Each held an isoxazole, added to see if it poisons the catalyst.",
        "Ahneman et al. 2018, through rxn_yields (MIT)",
    ),
    "suzuki_miyaura": _Plate(
        "yield",
        "Suzuki-Miyaura plate",
        "the coupling of a 6-quinolinyl with an indazolyl partner, with Pd(OAc)2, 11 ligands, 7 bases and "
        "4 wet solvents",
        "These yields are UV area percent after one minute in flow at 100 °C.",
        "Perera et al. 2018, through rxn_yields (MIT)",
    ),
    "direct_arylation": _Plate(
        "yield",
        "Direct arylation plate",
        "1-methylimidazole-4-carbonitrile with 2-bromofluorobenzene, with 12 ligands, 4 bases and 4 solvents",
        "These are assay yields for one pair of substrates.",
        "Shields et al. 2021, through edbo (MIT)",
    ),
    "deoxyfluorination": _Plate(
        "yield",
        "Deoxyfluorination plate",
        "37 alcohols with 5 sulfonyl fluorides, drawn as reactants, and 4 strong organic bases in THF",
        "These are assay yields. The products were built by a model, which assumed inversion.",
        "Nielsen et al. 2018, through ochem-data (CC BY 4.0)",
    ),
    "ch_functionalization": _Plate(
        "selectivity",
        "Radical C-H functionalisation",
        "13 carbon radicals on single five- and six-membered heteroarenes, neutral or protonated, with at most one "
        "substituent (CF3, CN, OMe or t-Bu)",
        "The model learned computed (DFT) barriers, not experiments. The shares assume kinetic control.",
        "Li et al. 2020, through ChemSelML (MIT)",
    ),
    "thiol_addition": _Plate(
        "selectivity",
        "Thiol addition",
        "5 N-benzoyl aryl aldimines and 5 thiols, with 43 BINOL phosphoric acids (BINOL-PA and its 3,3'-group)",
        "SMILES cannot hold a catalyst's axial chirality. So the sign holds only for the catalyst hand of the study "
        "(Zahrt et al. 2019), and the model does not say whether R or S forms. The e.r. and ee are for 25 °C.",
        "Zahrt et al. 2019, through SEMG-MIGNN (MIT)",
    ),
}


def main(plates: Path) -> None:
    for name, plate in PLATES.items():
        if not (PRETRAINED / name / CARD).exists():
            with terminal_progress() as progress:
                card = train_regression(
                    plates / f"{name}.csv",
                    PRETRAINED / name,
                    plate.task,
                    recipe=Recipe(check_substrates=False),
                    progress=progress,
                )
            card.title, card.covers, card.limits = plate.title, plate.covers, [plate.limit]
            card.data["source"] = plate.source
            save_card(card, PRETRAINED / name)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
