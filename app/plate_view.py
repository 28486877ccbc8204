"""A first plate, and the next one from its results."""

from pathlib import Path

import streamlit as st

from app.frame import refusals
from app.jobs import saved, table_upload
from ralign.chem.cells import SUFFIXES
from ralign.chem.table_output import csv_bytes
from ralign.chem.understanding import MappedReaction
from ralign.predict.constraints import Constraints
from ralign.predict.first_plate import SIZES, first_plate
from ralign.predict.next_plate import MAX_WELLS, next_plate
from ralign.predict.plate_layout import Plate, plate_html
from ralign.predict.report import notices_html


def show_first_plate(reaction: MappedReaction, constraints: Constraints, device: str) -> None:
    wells = st.segmented_control("Wells", list(SIZES), default=min(SIZES), required=True)
    plate = first_plate(reaction, wells, constraints=constraints, device=device)
    _show(plate, "plate-1", "Run it, fill in the yields, and come back under “From results”.")


def show_next_plate() -> None:
    first, second, third = st.columns([2, 2, 1], gap="medium")
    uploads = first.file_uploader(
        "All the plates so far, with their yields", list(SUFFIXES), accept_multiple_files=True
    )
    with second:
        options = table_upload("Options to choose from (or all combinations of what you tried)", "options")
    wells = third.number_input("Wells", 1, MAX_WELLS, 24)
    if uploads:
        with refusals():
            reading = (
                "Each well shows its predicted yield and 90% interval. Wells with wide intervals are there to explore."
            )
            _show(_chosen(tuple(map(saved, uploads)), options, wells), f"plate-{len(uploads) + 1}", reading)


def _show(plate: Plate, name: str, advice: str) -> None:
    st.html(plate_html(plate.table) + notices_html((), [advice, *plate.notes]))
    content = csv_bytes([plate.table.header, *plate.table.rows])
    st.download_button("Download the plate", content, f"{name}.csv", "text/csv", on_click="ignore", type="primary")


@st.cache_resource(max_entries=8, show_spinner="Choosing wells")
def _chosen(results: tuple[Path, ...], options: Path | None, wells: int) -> Plate:
    return next_plate(results, options, wells)
