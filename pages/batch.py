"""Answers for every row of a table."""

import streamlit as st

from app.batch_view import batch_input, show_results
from app.frame import refusals, start_page
from app.jobs import show_progress

start_page("Batch")
with refusals():
    job = st.session_state.get("batch job")
    if job is None:
        if job := batch_input():
            st.session_state["batch job"] = job
            st.rerun()
    elif job.is_running:
        show_progress(job)
    elif job.result:
        show_results(job.result, job.is_cancelled)
    else:
        st.button("Start another batch", on_click=st.session_state.pop, args=("batch job",))
        raise job.error
