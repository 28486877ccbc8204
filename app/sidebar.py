"""The sidebar: the model, constraints on the search, and the device."""

from pathlib import Path

import streamlit as st

from ralign.chem.classes import class_names
from ralign.chem.reagents import library
from ralign.paths import PRETRAINED
from ralign.predict.constraints import Constraints, Stock, read_stock
from ralign.predict.own_models import stored_models
from ralign.store import COLLECTIONS, MODELS


def model_choices(task: str) -> dict[str, str | Path | None]:
    """By title: the shipped models for this task, and then the lab's own. None lets the reaction choose."""
    shipped: dict[str, str | Path | None] = {"Chosen by the reaction": None}
    if task == "conditions":
        shipped = {"Reagent library": PRETRAINED / "conditions", "Free generation": PRETRAINED / "generation"}
    own = stored_models(task, "generation" if task == "conditions" else task)
    return shipped | {f"Mine: {name}": MODELS.folder(name) for name in own}


def model_input(task: str) -> str | Path | None:
    choices = model_choices(task)
    explained = "Free generation spells reagents as SMILES, so it can go beyond the library. Its recipes are rawer."
    return choices[st.sidebar.selectbox("Model", list(choices), help=explained if task == "conditions" else None)]


def constraints_input() -> Constraints:
    names = [substance.name for substance in library().substances]
    with st.sidebar:
        st.subheader("Constraints")
        fix = st.multiselect("Must use", names, key="fix", bind="query-params", placeholder="Any substance")
        ban = st.multiselect(
            "Must not use", class_names() + names, key="ban", bind="query-params", placeholder="A substance or class"
        )
        green = st.toggle("Prefer greener solvents", key="green", bind="query-params", help="By CHEM21 rank.")
        upload = st.file_uploader("Keep to a stock list", ["csv", "tsv", "txt", "smi"], help="A name or SMILES a row.")
        lab = bool(COLLECTIONS.names()) and st.toggle("Use my precedents", True)
    return Constraints.of(fix, ban, _stock(upload.getvalue()) if upload else None, green, lab)


def device_input() -> str:
    """Call this after the inputs are drawn: it loads torch."""
    with st.spinner("Loading the model"):
        from ralign.nn.device import choose_device, devices

    present = devices()
    return st.sidebar.selectbox(
        "Runs on", present, present.index(str(choose_device())), format_func=str.upper, key="device"
    )


@st.cache_resource(max_entries=4, show_spinner=False)
def _stock(content: bytes) -> Stock:
    return read_stock(content)
