"""Draw or paste a reaction, and read conditions."""

import streamlit as st

from app.answer_view import show_answer
from app.reaction_input import reaction_input
from app.sidebar import constraints_input, device_input
from ralign.errors import RAlignError
from ralign.predict.report import notice_html, stylesheet

st.html(stylesheet())
st.header("RAlign: reaction conditions", anchor=False)
with reaction_input() as entry:
    st.subheader(f"Answer for {entry.origin}", anchor=False, divider="gray")
    try:
        constraints = constraints_input()
        with st.spinner("Loading the model"):
            device = device_input()
        if isinstance(entry.result, RAlignError):
            raise entry.result
        show_answer(entry.result, constraints, device)
    except RAlignError as error:
        st.html(notice_html(str(error), "error"))
