"""Training on a lab's table, the report, and the stored models."""

from functools import partial
from pathlib import Path

import streamlit as st

from app.frame import chart, refusals
from app.jobs import reaction_column_input, show_progress, table_upload
from ralign.chem.measurements import YIELD_RULES
from ralign.chem.plate import guess_columns, likely_targets
from ralign.chem.tables import Table, read_table
from ralign.jobs import Job
from ralign.nn.regression_card import RegressionCard
from ralign.predict.model_report import report_html
from ralign.predict.models import estimator
from ralign.predict.own_models import import_model, stored_models
from ralign.predict.report import notices_html
from ralign.predict.summary_charts import loss_chart, parity_chart
from ralign.store import MODELS
from ralign.train import own_data
from ralign.train.loop import loss_in


def show_training() -> None:
    job: Job[RegressionCard] | None = st.session_state.get("training job")
    if job and job.is_running:
        show_progress(
            job, lambda: chart(loss_chart([loss for r in job.reports if (loss := loss_in(r)) is not None]), "loss")
        )
        return
    if job and job.result:
        st.html(notices_html((), [f"“{job.result.title}” is stored. Read its report, then pick it on the Yield page."]))
        show_report(job.result, "new")
        st.button("Train another", on_click=st.session_state.pop, args=("training job",))
        return
    if job:
        st.html(notices_html([str(job.error or "Training was cancelled, and nothing was stored.")]))
    if path := table_upload("Your results: a row for each experiment", "training table"):
        _confirm_and_start(path)


def show_report(card: RegressionCard, key: str) -> None:
    left, right = st.columns(2, gap="medium")
    left.html(report_html(card))
    if card.parity:
        with right:
            chart(parity_chart(card.parity), f"parity {key}")


def show_stored() -> None:
    models = stored_models()
    name = st.selectbox(
        "Stored models",
        list(models),
        None,
        placeholder=f"{len(models)} stored",
        format_func=lambda n: f"{n} ({models[n]})",
    )
    with refusals():
        if name:
            with st.container(horizontal=True):
                st.download_button("Export", partial(MODELS.exported, name), f"{name}.zip", on_click="ignore")
                st.popover("Delete").button("Yes, delete it for good", on_click=MODELS.delete, args=(name,))
            if models[name] in ("yield", "selectivity"):
                show_report(estimator(MODELS.folder(name)).card, "stored")
    with st.expander("Import a model"), refusals():
        upload = st.file_uploader("An exported model", ["zip"])
        new_name = st.text_input("Store it as", Path(upload.name).stem if upload else "")
        if st.button("Import", disabled=not upload) and upload:
            import_model(new_name.strip(), upload.getvalue())
            st.rerun()


def _confirm_and_start(path: Path) -> None:
    table = _read(path)
    column, titles = reaction_column_input(table), list(dict.fromkeys(table.header))
    targets = likely_targets(table, "yield")
    guess = guess_columns(table, column, targets)
    st.markdown(f"**{len(table.rows):,} rows.** Check what each column holds.")
    st.dataframe({title: table.column(table.header.index(title))[:4] for title in titles}, hide_index=True)
    zero, first, second, third = st.columns([1, 1, 2, 2], gap="medium")
    column = zero.text_input("Reaction", table.title_of(guess.reaction), help="A column, or several as A+B>>P.")
    target = first.selectbox(
        "Yield", titles, titles.index(table.header[targets[0]]) if targets else None, help=YIELD_RULES
    )
    reagents = second.multiselect("Reagents", titles, [table.header[i] for i in (*guess.roles.values(), *guess.mixed)])
    numbers = third.multiselect("Numbers", titles, [table.header[i] for i in guess.numbers.values()])
    if target and (unread := own_data.unreadable_yields(table, target)):
        st.html(notices_html((), [f"These rows will be left out. {unread}"]))
    structures = _structures_input(own_data.unknown_names(table, reagents))
    name = st.text_input("Name of the model", path.stem[:60].strip("_"), width=400).strip()
    if st.button("Train", type="primary", disabled=not target):
        MODELS.check_free(name)
        options = {
            "target": target,
            "column": column,
            "reagents": reagents,
            "numbers": numbers,
            "structures": structures,
        }
        st.session_state["training job"] = Job(
            lambda progress: own_data.train_and_store(path, name, progress=progress, **options)
        )
        st.rerun()


def _structures_input(unknown: list[str]) -> dict[str, str]:
    if not unknown:
        return {}
    st.markdown(
        "These names are not in the reagent library. Give a SMILES, or leave one empty to keep it as a plain category."
    )
    rows = st.data_editor({"name": unknown, "SMILES": [""] * len(unknown)}, disabled=["name"], hide_index=True)
    return {
        name: smiles.strip()
        for name, smiles in zip(rows["name"], rows["SMILES"], strict=True)
        if smiles and smiles.strip()
    }


@st.cache_resource(max_entries=4, show_spinner="Reading the table")
def _read(path: Path) -> Table:
    return read_table(path)
