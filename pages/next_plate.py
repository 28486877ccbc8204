"""A screen to start with, and the wells to run next."""

import streamlit as st

from app.frame import start_page
from app.sidebar import constraints_input, device_input
from app.structure_input import REACTION, examples, structure_input

PROMPT = "The reaction is the same on every page."
STAGES = ("No results yet", "From results")

start_page("Next plate")
if st.segmented_control("Stage", STAGES, default=STAGES[0], required=True, label_visibility="collapsed") == STAGES[0]:
    with structure_input(REACTION, PROMPT, "Design a plate", examples(), is_compact=True) as entry:
        constraints, device = constraints_input(), device_input()
        from app.plate_view import show_first_plate  # loads torch, so only once the inputs are on the page

        show_first_plate(entry.value, constraints, device)
else:
    from app.plate_view import show_next_plate

    show_next_plate()
