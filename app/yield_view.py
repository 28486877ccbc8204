"""A yield on the page: reagents to choose, the estimate, the screen, attention and measured wells."""

from dataclasses import replace
from pathlib import Path

import streamlit as st

from app.frame import chart, plain, refusals, show_attention
from ralign.chem.agents import agent_name, screen_library
from ralign.chem.measurements import number_title
from ralign.chem.understanding import MappedReaction
from ralign.predict import charts, outcome_report
from ralign.predict.attention import explain_well
from ralign.predict.screen import screen_of
from ralign.predict.yield_answer import YieldAnswer
from ralign.predict.yields import predict_yield

_TYPE_ONE = "Choose from the list, or type another name or SMILES."


def show_yield(reaction: MappedReaction, model: str | Path | None, device: str) -> None:
    # The inputs start from the drawn reagents and the model's best for the rest, and then stand in for both.
    _show(replace(reaction, agents=()), predict_yield(reaction, model=model, device=device), model, device)


@st.fragment
def _show(reaction: MappedReaction, start: YieldAnswer, model: str | Path | None, device: str) -> None:
    with refusals():
        reagents, numbers = _general_inputs(start) if start.is_general else _plate_inputs(start)
        answer = predict_yield(reaction, reagents, numbers, model=model, device=device)
        left, right = st.columns(2, gap="medium")
        with left:
            st.html(outcome_report.yield_html(answer))
            st.markdown("#### What the model attended to")
            show_attention(explain_well(answer.model, answer.well))
            if not answer.is_general and (screen := screen_of(answer.model, answer.well)):
                st.markdown("#### The predicted screen")
                chart(charts.screen_chart(screen), "screen")
        with right:
            st.markdown(f"#### Nearest {'patent reactions' if answer.is_general else 'measured wells'}")
            st.html(outcome_report.wells_html(answer.nearest()))


def _general_inputs(start: YieldAnswer) -> tuple[list[str], dict[str, float]]:
    given = [agent_name(smiles) for agents in start.well.agents.values() for smiles in agents.split()]
    names = list(dict.fromkeys(given + [substance.name for substance in screen_library().substances]))
    key = f"reagents {start.reaction} {start.model.card.title}"
    return st.multiselect("Reagents", names, given, key=key, accept_new_options=True, help=_TYPE_ONE), {}


def _plate_inputs(start: YieldAnswer) -> tuple[dict[str, str], dict[str, float]]:
    layout, reagents, numbers = start.model.card.layout, {}, {}
    varying = {name: span for name, span in layout.numbers.items() if span.spread}
    columns = iter(st.columns(max(len(layout.roles) + len(varying), 1)))
    for role, options in layout.roles.items():
        given = agent_name(start.well.agents[role])
        names = sorted({given, *map(agent_name, options)}, key=str.casefold)
        reagents[role] = next(columns).selectbox(
            plain(role),
            names,
            names.index(given),
            key=f"{role} {start.reaction} {start.model.card.title}",
            accept_new_options=True,
            help=_TYPE_ONE,
        )
    for name, span in varying.items():
        step = 5.0 if span.spread > 2 else 0.01
        label, key = plain(number_title(name)), f"{name} {start.reaction} {start.model.card.title}"
        numbers[name] = next(columns).number_input(
            label, value=float(f"{span.mean:.3g}"), step=step, key=key, format="%g"
        )
    return reagents, numbers
