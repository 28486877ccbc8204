"""The Batch page's parts: the upload with its preview, and the results."""

import math
import uuid
from functools import partial
from pathlib import Path

import streamlit as st

from app.frame import chart
from app.jobs import reaction_column_input, scratch_folder, table_upload
from app.sidebar import constraints_input, model_input
from app.structure_input import REACTION, set_entry
from ralign.chem.table_output import csv_bytes
from ralign.chem.tables import TableFile, open_table
from ralign.jobs import Job
from ralign.paths import ROOT
from ralign.predict.batch import TASKS, Batch
from ralign.predict.batch_results import DRAWING, FILTERS, TEMPLATE, BatchResults, preview
from ralign.predict.report import table_html
from ralign.predict.summary_charts import histogram

_ROWS_PER_PAGE, _ROW_HEIGHT = 25, 84
_DRAWINGS = {DRAWING: st.column_config.ImageColumn("", width=360)}
_PAGES = {"conditions": "conditions", "yield": "yields", "selectivity": "attention"}


def batch_input() -> Job[BatchResults] | None:
    """The job, once Run is pressed."""
    left, right = st.columns([2, 1], gap="medium", vertical_alignment="bottom")
    with left:
        path = table_upload("A table of reactions, or an RDF or ChemDraw file", "batch table")
    right.download_button(
        "Download a template", csv_bytes(TEMPLATE), "ralign-template.csv", "text/csv", on_click="ignore"
    )
    task = st.segmented_control("Predict", TASKS, default=TASKS[0], required=True, format_func=str.capitalize)
    model, constraints = None if task == "selectivity" else model_input(task), constraints_input()
    if path is None:
        return None
    table = _opened(path)
    column = reaction_column_input(table.head)
    st.markdown(f"**{table.count:,} rows.** The first are read like this:")
    st.dataframe(preview(table.head, column), column_config=_DRAWINGS, row_height=_ROW_HEIGHT)
    top = st.number_input("Suggestions for each row", 1, 10, 3, width=220) if task == "conditions" else 1
    if not st.button("Run", type="primary"):
        return None
    output = scratch_folder() / f"{uuid.uuid4().hex}.csv"
    batch = Batch(table, output, task, top, column, constraints, model, st.session_state.get("device"))
    return Job(partial(BatchResults.of, batch))


def show_results(results: BatchResults, was_cancelled: bool) -> None:
    summary = results.summary
    stopped = " The job was cancelled; its finished rows are kept." * was_cancelled
    st.markdown(f"**{summary.rows - summary.errors:,} of {summary.rows:,} rows answered.**{stopped}")
    with st.container(horizontal=True):
        for suffix in ("csv", "xlsx"):
            content = partial(results.download, f".{suffix}")
            st.download_button(f"Download {suffix.upper()}", content, f"ralign-results.{suffix}", on_click="ignore")
        st.button("Start another batch", on_click=st.session_state.pop, args=("batch job",))
    _show_table(results)
    left, right = st.columns(2, gap="medium")
    with left:
        chart(histogram(*results.headline()), "summary")
    if summary.cover:
        right.markdown("#### For a library made in parallel")
        rows = [[each.names, f"{each.new_rows:,}", f"{each.rows_so_far:,}"] for each in summary.cover]
        right.html(table_html(["Recipe", "Further rows that have it suggested", "Rows so far"], rows))


@st.fragment
def _show_table(results: BatchResults) -> None:
    first, second, third, fourth = st.columns([2, 2, 1, 1], vertical_alignment="bottom")
    shown = first.segmented_control("Show", FILTERS, default=FILTERS[0], required=True)
    order = second.selectbox("Sort by", results.titles, None, placeholder="The table's order")
    rows = results.rows(shown, order, third.toggle("Descending"))
    number = fourth.number_input("Page", 1, max(math.ceil(len(rows) / _ROWS_PER_PAGE), 1))
    rows = rows[(number - 1) * _ROWS_PER_PAGE :][:_ROWS_PER_PAGE]
    chosen = st.dataframe(
        results.page(rows),
        column_config=_DRAWINGS
        | {title: st.column_config.Column(width=260) for title in results.titles if title.endswith("message")},
        row_height=_ROW_HEIGHT,
        height=min(len(rows), 6) * _ROW_HEIGHT + 45,
        on_select="rerun",
        selection_mode="single-row",
    ).selection.rows
    if st.button("Open the full answer", disabled=not chosen, help="Tick a row first."):
        set_entry(REACTION, results.reaction(rows[chosen[0]]), f"row {rows[chosen[0]] + 1} of the batch")
        st.switch_page(ROOT / "pages" / f"{_PAGES[results.batch.task]}.py")


@st.cache_resource(max_entries=8, show_spinner="Reading the table")
def _opened(path: Path) -> TableFile:
    return open_table(path)
