"""The sidebar: constraints on the search, and the device."""

import streamlit as st

from ralign.chem.classes import class_names
from ralign.chem.reagents import library
from ralign.predict.constraints import Constraints, Stock, read_stock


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
    return Constraints.of(fix, ban, _stock(upload.getvalue()) if upload else None, green)


def device_input() -> str:
    """Call this after the inputs are drawn: it loads torch."""
    from ralign.nn.device import choose_device, devices

    present = devices()
    return st.sidebar.selectbox(
        "Runs on", present, present.index(str(choose_device())), format_func=str.upper, key="device"
    )


@st.cache_resource(max_entries=4, show_spinner=False)
def _stock(content: bytes) -> Stock:
    return read_stock(content)
