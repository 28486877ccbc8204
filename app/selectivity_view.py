"""The two selectivity answers on their pages."""

import streamlit as st

from app.frame import refusals, show_attention
from ralign.chem.agents import agent_name
from ralign.predict import outcome_report, selectivity
from ralign.predict.attention import explain_well
from ralign.predict.models import THIOL, shipped
from ralign.predict.report import notices_html


@st.fragment
def show_sites(molecules: list[str], device: str) -> None:
    first, second = st.columns(2, gap="medium")
    names = selectivity.radical_names()
    radical = first.selectbox(
        "Radical", names, names.index("CF3 radical"), accept_new_options=True, help="Or type its SMILES."
    )
    temperature = second.slider("Temperature (°C)", -80, 150, int(selectivity.ROOM_TEMPERATURE), 5)
    with refusals():
        answer = selectivity.rank_sites(molecules, radical, temperature, device=device)
        st.html(notices_html(answer.warnings))
        left, right = st.columns(2, gap="medium")
        left.html(outcome_report.sites_picture(answer))
        right.html(outcome_report.selectivity_html(answer) + notices_html((), answer.notes))
        st.markdown("#### What the model attended to, for site a")
        show_attention(explain_well(answer.model, answer.asked.well))


@st.fragment
def show_catalysts(molecules: list[str], device: str) -> None:
    names = sorted(map(agent_name, shipped(THIOL, device).card.layout.roles["catalyst"]))
    catalyst = st.selectbox(
        "Catalyst", names, None, placeholder="The best. Or choose one, or type SMILES", accept_new_options=True
    )
    with refusals():
        answer = selectivity.rank_catalysts(molecules, catalyst, device)
        st.html(notices_html(answer.warnings, answer.notes))
        left, right = st.columns(2, gap="medium")
        with left:
            st.html(outcome_report.catalyst_picture(answer))
            st.markdown("#### What the model attended to")
            show_attention(explain_well(answer.model, answer.asked.well))
        right.html(outcome_report.selectivity_html(answer))
