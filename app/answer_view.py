"""An answer on the page: reaction, attention, suggestions and precedents."""

from pathlib import Path

import streamlit as st

from app.frame import plain, show_attention
from ralign.chem.understanding import MappedReaction
from ralign.predict import report
from ralign.predict.answer import Answer
from ralign.predict.constraints import Constraints

_SUGGESTIONS, _PRECEDENTS = 10, 6


def show_answer(reaction: MappedReaction, constraints: Constraints, model: str | Path | None, device: str) -> None:
    with st.spinner("Ranking conditions"):
        from ralign.predict.conditions import advisor  # loads torch, so only once the inputs are on the page

        answer = advisor(model, device).answer(reaction, _SUGGESTIONS, constraints, _PRECEDENTS)
    if answer.warning:
        st.html(report.warning_html(answer))
    left, right = st.columns(2, gap="medium")
    with right:
        st.html(report.suggestions_html(answer))
    with left:
        st.html(report.reaction_html(answer))
        _show_attention(answer, model, device)
        st.markdown("#### Closest precedents")
        st.html(report.precedents_html(answer.precedents))
        st.download_button(
            "Download report", lambda: report.html_report(answer), "ralign-report.html", "text/html", on_click="ignore"
        )


@st.fragment
def _show_attention(answer: Answer, model: str | Path | None, device: str) -> None:
    from ralign.predict.attention import explain_suggestion
    from ralign.predict.conditions import advisor

    st.markdown("#### What the model attended to")
    labels = {f"{rank}. {each.names}": each for rank, each in enumerate(answer.suggestions, 1)}
    suggestion = labels[st.selectbox("Suggestion", list(labels), label_visibility="collapsed")]
    explanation = explain_suggestion(advisor(model, device).model, answer.reaction.alignment, suggestion)
    names = list(explanation.weights)
    show_attention(
        explanation, st.pills("Component", names, default=names[0], required=True, format_func=plain, wrap=True)
    )
