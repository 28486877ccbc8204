"""The Attention page's parts: pictures, groups, matrix, a test by editing, and the 3D view."""

from functools import partial
from pathlib import Path

import streamlit as st

from app.frame import chart, plain, refusals, show_attention
from app.sidebar import model_choices
from app.structure_input import REACTION
from ralign.chem.drawing import attention_figure, reaction_svg
from ralign.chem.groups import atoms_cut_with, without_group
from ralign.chem.table_output import csv_bytes
from ralign.chem.understanding import MappedReaction
from ralign.predict import charts, conformer
from ralign.predict.attention import Attention
from ralign.predict.explain import GROUP_TITLES, Explained, explain, group_rows, weight_rows
from ralign.predict.report import image_html, notices_html, table_html


def show_explanation(reaction: MappedReaction, device: str) -> None:
    choices = {
        title: model for task in ("conditions", "yield") for title, model in model_choices(task).items() if model
    }
    choices |= {"Yield": "yield", "Selectivity": "selectivity"}
    model = choices[st.selectbox("Model", list(choices), width=400)]
    _show(reaction, model, explain(reaction, model, device=device), device)


@st.fragment
def _show(reaction: MappedReaction, model: str | Path, explained: Explained, device: str) -> None:
    explanation = explained.explanation
    st.html(notices_html(explained.warnings))
    names, half = list(explanation.weights), explanation.heads // 2
    first, second, third = st.columns([2, 1, 1], gap="medium")
    component = first.pills("Component", names, default=names[0], required=True, format_func=plain, wrap=True)
    layer = second.selectbox(
        explanation.layer_noun.capitalize(),
        range(explanation.layers + 1),
        format_func=lambda n: str(n or "Mean of all"),
    )
    head = third.selectbox(
        "Head",
        range(explanation.heads + 1),
        format_func=lambda n: f"{n} ({'centre' if n <= half else 'other'})" if n else "Mean of each half",
    )
    choice = (layer or None, head or None)
    attention = explanation.attention(component, *choice)
    show_attention(explanation, component, *choice)
    with st.container(horizontal=True):
        picture = partial(attention_figure, reaction.alignment, attention.centre_heads, attention.other_heads)
        st.download_button("SVG", partial(picture, "svg"), "attention.svg", "image/svg+xml", on_click="ignore")
        st.download_button("PNG", partial(picture, "png"), "attention.png", "image/png", on_click="ignore")
        st.download_button(
            "Weights as CSV",
            lambda: csv_bytes(weight_rows(explanation, *choice)),
            "attention.csv",
            "text/csv",
            on_click="ignore",
        )
    left, right = st.columns([1, 2], gap="medium")
    left.markdown("#### By group")
    left.html(table_html(GROUP_TITLES, group_rows(explanation, component, *choice)))
    with right:
        st.markdown("#### Components against atoms")
        chart(charts.attention_matrix(explanation, *choice), "matrix")
    _show_test(reaction, model, explained, attention, device)
    _show_conformer(reaction, attention)


@st.fragment
def _show_test(
    reaction: MappedReaction, model: str | Path, explained: Explained, attention: Attention, device: str
) -> None:
    st.markdown("#### Does it matter? Change the substrate and compare")
    ranked = (group for group, _, _ in explained.explanation.by_group(attention))
    groups = {group.name: group for group in ranked if atoms_cut_with(reaction.alignment, group)}
    first, second = st.columns(2, gap="medium")
    name = first.selectbox("Replace by hydrogen", list(groups), None, placeholder="A group, most attended first")
    text = second.text_input("Or edit the reaction", str(reaction), disabled=name is not None)
    if name is None and text == str(reaction):
        return
    with refusals():
        edited = without_group(reaction, groups[name]) if name else REACTION.read(text)
        sides = (("As given", reaction, explained), ("Changed", edited, explain(edited, model, device=device)))
        for column, (title, shown, result) in zip(st.columns(2, gap="medium"), sides, strict=True):
            picture = image_html(reaction_svg(shown.alignment), str(shown))
            table = table_html([title, ""], result.ranking)
            column.html(f'<div class="ra-picture ra-test">{picture}{notices_html(result.warnings)}{table}</div>')


@st.fragment
def _show_conformer(reaction: MappedReaction, attention: Attention) -> None:
    st.markdown("#### In three dimensions")
    if not st.toggle("Show a conformer", help="The viewer's script comes from the internet. No structure is sent."):
        return
    molecules = conformer.weights_by_molecule(reaction.alignment, attention)
    first, second = st.columns(2, gap="medium")
    title = first.segmented_control("Molecule", list(molecules), default="Product", required=True)
    heads = second.segmented_control("Heads", ["Centre", "Other"], default="Other", required=True)
    smiles, centre, other = molecules[title]
    with refusals():
        st.iframe(conformer.viewer_html(smiles, centre if heads == "Centre" else other), height=conformer.HEIGHT + 10)
        st.caption("One computed conformer. The model itself sees only the 2D graph.")
