"""Uploads and background jobs, which outlive a visit to another page."""

from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import streamlit as st
from streamlit.runtime.uploaded_file_manager import UploadedFile

from ralign.chem.cells import SUFFIXES
from ralign.chem.tables import Table
from ralign.errors import ColumnChoiceError
from ralign.jobs import Job

_SECONDS_PER_LOOK = 0.7


def scratch_folder() -> Path:
    """This browser tab's own. It is deleted when the tab's session ends."""
    if "scratch" not in st.session_state:
        st.session_state.scratch = TemporaryDirectory(prefix="ralign-")
    return Path(st.session_state.scratch.name)


def saved(upload: UploadedFile) -> Path:
    name = Path(upload.name)
    path = (
        scratch_folder() / upload.file_id / ("".join(c if c.isalnum() else "_" for c in name.stem[:80]) + name.suffix)
    )
    if not path.exists():
        path.parent.mkdir()
        path.write_bytes(upload.getvalue())
    return path


def table_upload(label: str, key: str) -> Path | None:
    upload = st.file_uploader(label, list(SUFFIXES), key=key)
    return saved(upload) if upload else None


def reaction_column_input(table: Table) -> str | None:
    """Asks only if the table is ambiguous, and then stops the page until it has an answer."""
    try:
        table.reaction_columns()
    except ColumnChoiceError as choice:
        chosen = st.selectbox(
            "Where is the reaction?",
            choice.candidates,
            None,
            accept_new_options=True,
            help="A column, or the reactants' and the product's columns as A+B>>P.",
        )
        if chosen is None:
            st.stop()
        return chosen
    return None


@st.fragment(run_every=_SECONDS_PER_LOOK)
def show_progress(job: Job[Any], more: Callable[[], None] | None = None) -> None:
    if not job.is_running:
        st.rerun()
    st.progress(job.done / max(job.total, 1), "Stopping" if job.is_cancelled else job.status())
    st.button("Cancel", on_click=job.cancel, disabled=job.is_cancelled)
    if more:
        more()
