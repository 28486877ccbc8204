"""What every page has: a title, refusals as sentences, and pictures of attention."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

import streamlit as st

from ralign.errors import RAlignError
from ralign.predict.report import attention_html, notice_html, stylesheet

if TYPE_CHECKING:
    from ralign.predict.attention import Explanation

_CHART = {"displaylogo": False, "showSendToCloud": False, "modeBarButtonsToRemove": ["lasso2d", "select2d"]}


def start_page(title: str) -> None:
    st.html(stylesheet())
    st.header(title, anchor=False)


@contextmanager
def refusals() -> Iterator[None]:
    try:
        yield
    except RAlignError as error:
        st.html(notice_html(str(error), "error"))


def plain(text: str) -> str:
    """For a label, which Streamlit reads as Markdown: SMILES such as [Pd](Cl) would become a link."""
    return re.sub(r"([^\w\s]|_)", lambda mark: "\\" * mark[1].isascii() + mark[1], text)


def chart(figure: object, key: str, **options: Any) -> Any:
    return st.plotly_chart(figure, key=key, config=_CHART, **options)


def show_attention(
    explanation: "Explanation", component: str | None = None, layer: int | None = None, head: int | None = None
) -> None:
    attention = explanation.attention(component or next(iter(explanation.weights)), layer, head)
    st.html(attention_html(explanation.alignment, attention.centre_heads, attention.other_heads))
