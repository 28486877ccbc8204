"""An answer on the page: reaction, attention, suggestions and precedents."""

import streamlit as st

from ralign.chem.understanding import MappedReaction
from ralign.predict import report
from ralign.predict.answer import Answer
from ralign.predict.constraints import Constraints

_SUGGESTIONS, _PRECEDENTS = 10, 6


def show_answer(reaction: MappedReaction, constraints: Constraints, device: str) -> None:
    with st.spinner("Ranking conditions"):
        from ralign.predict.conditions import advisor  # loads torch, so only once the inputs are on the page

        answer = advisor(device=device).answer(reaction, _SUGGESTIONS, constraints, _PRECEDENTS)
    if answer.warning:
        st.html(report.warning_html(answer))
    left, right = st.columns(2, gap="medium")
    with right:
        st.html(report.suggestions_html(answer))
    with left:
        st.html(report.reaction_html(answer))
        _show_attention(answer, device)
        st.markdown("#### Closest precedents")
        st.html(report.precedents_html(answer.precedents))
        st.download_button(
            "Download report", lambda: report.html_report(answer), "ralign-report.html", "text/html", on_click="ignore"
        )


@st.fragment
def _show_attention(answer: Answer, device: str) -> None:
    from ralign.predict.attention import attention_of
    from ralign.predict.conditions import advisor

    st.markdown("#### What the model attended to")
    labels = {f"{rank}. {each.names}": each for rank, each in enumerate(answer.suggestions, 1)}
    suggestion = labels[st.selectbox("Suggestion", list(labels), label_visibility="collapsed")]
    attention = attention_of(advisor(device=device).model, answer.reaction.alignment, suggestion)
    name = st.pills("Component", list(attention), default=next(iter(attention)), required=True, wrap=True)
    st.html(report.attention_html(answer.reaction.alignment, *attention[name].on_one_scale()))
