"""The Embeddings page's parts."""

import streamlit as st

from app.frame import chart
from ralign.chem.alignment import Alignment
from ralign.predict import charts, space
from ralign.predict.embeddings import PCA, UMAP, projections
from ralign.predict.report import precedents_html


@st.fragment
def show_embeddings(alignment: Alignment) -> None:
    st.markdown("#### Atoms, layer by layer")
    first, second, third = st.columns(3, gap="medium", vertical_alignment="bottom")
    colouring = first.segmented_control("Colour by", charts.COLOURINGS, default=charts.COLOURINGS[0], required=True)
    method = UMAP if third.toggle("UMAP in place of PCA", help="Its first use takes up to a minute.") else PCA
    with st.spinner("Projecting"):
        found = projections(alignment, method)
    layers = range(len(next(iter(found.values())).points))
    layer = second.slider("Layer", layers[0], layers[-1], layers[-1], help="Layer 0 is the input.")
    chart(charts.embedding_chart(alignment, found, [layer], colouring, 430), "layer")
    st.caption(
        "Circles are reactant atoms, diamonds product atoms, and a line joins each mapped pair. In brackets: the "
        "distance within pairs over that between any two atoms, before projection. Both encoders were trained on the "
        "same rows for as long; the non-aligned one never sees the atom map."
    )
    chart(charts.embedding_chart(alignment, found, layers, colouring, 480), "layers")


@st.fragment
def show_map(alignment: Alignment) -> None:
    st.markdown("#### Reaction space")
    place, nearest = space.place_on_map(alignment)
    left, right = st.columns([2, 1], gap="medium")
    with left:
        points = chart(charts.map_chart(place), "map", on_select="rerun", selection_mode="points").selection.points
    chosen = [int(point["customdata"]) for point in points if "customdata" in point]
    right.markdown("**The selected point**" if chosen else "**The nearest point.** Click any other to see it.")
    right.html(precedents_html([space.precedent_on_map(chosen[0] if chosen else nearest)]))
    right.caption(
        "Patent reactions as the conditions model's encoder sees them, laid out by UMAP. Types are model-labelled."
    )
