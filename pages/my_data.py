"""Training on a lab's results, its stored models, and its own precedents."""

import streamlit as st

from app.frame import refusals, start_page

start_page("My data")
training, models, precedents = st.tabs(["Train on my data", "My models", "My precedents"])
with st.spinner("Loading"):
    from app.collection_view import show_collections
    from app.training_view import show_stored, show_training
with models:
    show_stored()
with precedents:
    show_collections()
with training, refusals():
    show_training()
