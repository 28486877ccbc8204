"""The editor, paste box and examples. Whichever was used last gives the structures, which the URL then holds."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Generic, TypeVar

import streamlit as st
from streamlit_ketcher import st_ketcher

from app.frame import refusals
from ralign.chem.assets import asset_rows
from ralign.chem.drawing import editor_smiles
from ralign.chem.editor import read_drawing
from ralign.chem.parser import parse_molecules, parse_reaction
from ralign.chem.reagents import library
from ralign.chem.understanding import MappedReaction, understand
from ralign.errors import RAlignError
from ralign.predict.report import notices_html

_MAX_URL_CHARACTERS = 4_000
_EDITOR_HEIGHT, _EDITOR_BUTTONS_HEIGHT = 510, 65

Value = TypeVar("Value")


@dataclass(frozen=True)
class Subject(Generic[Value]):
    """What is drawn. Pages with the same subject share one entry."""

    key: str
    label: str
    placeholder: str
    read: Callable[[str], Value]
    sides: Callable[[Value], tuple[str, ...]]


REACTION = Subject[MappedReaction](
    "reaction",
    "Reaction SMILES or RXN text",
    "reactants>>product",
    lambda text: understand(parse_reaction(text)),
    lambda reaction: (reaction.alignment.reactants.smiles, reaction.alignment.product.smiles),
)


def molecules(key: str, label: str) -> Subject[list[str]]:
    return Subject(key, label, "SMILES", parse_molecules, lambda found: (".".join(found),))


def examples(page: str | None = None) -> dict[str, str]:
    if page is None:
        return {row["name"]: row["reaction"] for row in asset_rows("examples.tsv")}
    return {row["name"]: row["text"] for row in asset_rows("screen_examples.tsv") if row["page"] == page}


@dataclass(frozen=True)
class Entry(Generic[Value]):
    text: str
    result: Value | RAlignError
    origin: str
    """Completes "Answer for ..."."""
    remarks: Sequence[str]

    @property
    def value(self) -> Value:
        if isinstance(self.result, RAlignError):
            raise self.result
        return self.result


@dataclass
class _Editor:
    """Ketcher reads its value only as it starts, so each new value needs a new editor under a new key."""

    place: str = ""
    smiles: str = ""
    number: int = 0
    left_out: str = ""
    applied: str | None = None
    is_started: bool = False

    @property
    def key(self) -> str:
        return f"editor-{self.number}"


def set_entry(subject: Subject[Value], text: str, origin: str, remarks: Sequence[str] = ()) -> Entry[Value]:
    result: Value | RAlignError
    try:
        result = subject.read(text)
    except RAlignError as error:
        result = error
    st.session_state[f"entry-{subject.key}"] = entry = Entry(text, result, origin, remarks)
    return entry


@contextmanager
def structure_input(
    subject: Subject[Value], prompt: str, button: str, offered: Mapping[str, str], is_compact: bool = False
) -> Iterator[Entry[Value]]:
    """Draw the inputs, and let the caller draw the answer. `is_compact` keeps the editor behind a switch."""
    state, slot = st.session_state, f"entry-{subject.key}"
    if slot not in state:
        name, linked = next(iter(offered)), st.query_params.get(subject.key)
        set_entry(subject, linked or offered[name], f"the {subject.key} in the link" if linked else _example(name))
    has_editor = not is_compact or bool(state.get("draw"))
    # Streamlit drops the widgets of a page that is left.
    if state.setdefault("editor", _Editor()).place != (place := f"{button} {has_editor}"):
        state.editor.place = place
        _show(subject, state[slot], keeps_drawing=False)
    editor: _Editor = state.editor
    # Until Apply is pressed, the editor's value is the one that it was given.
    drawn = state.get(editor.key)
    if drawn is not None and drawn != (editor.smiles if editor.applied is None else editor.applied):
        text, remarks = read_drawing(drawn)
        if editor.left_out:
            remarks.append(f"The drawing lacks the agents that were pasted: {editor.left_out}.")
        editor.applied, state.pasted = drawn, text
        set_entry(subject, text, "your drawing, as it was when you pressed Apply", remarks)
    entry: Entry[Value] = state[slot]
    if len(entry.text) <= _MAX_URL_CHARACTERS:
        st.query_params[subject.key] = entry.text
    else:
        st.query_params.pop(subject.key, None)

    left, right = st.columns([1, 1] if is_compact else [2, 1], gap="medium")
    with left if is_compact else right:
        _paste_box(subject, prompt, button, is_compact)
    with right:
        st.pills("Examples", list(offered), key="example", on_change=_load_example, args=(subject, offered), wrap=True)
    height = _EDITOR_HEIGHT + _EDITOR_BUTTONS_HEIGHT
    holder = st.container() if is_compact else left
    frame = holder.container(height=height, border=False).empty() if has_editor else None

    def draw_editor() -> None:
        if frame:
            with frame:
                st_ketcher(editor.smiles, height=_EDITOR_HEIGHT, key=editor.key)
        editor.is_started = True

    # A starting editor keeps the browser busy for seconds, so the answer goes first.
    if editor.is_started:
        draw_editor()
    elif frame:
        frame.caption("The editor is starting.")
    st.subheader(f"Answer for {entry.origin}", anchor=False, divider="gray")
    st.html(notices_html((), entry.remarks))
    with refusals():
        yield entry
    if not editor.is_started:
        draw_editor()


def _paste_box(subject: Subject[Value], prompt: str, button: str, is_compact: bool) -> None:
    st.markdown(prompt)
    with st.form("paste", border=False):
        st.text_area(subject.label, key="pasted", placeholder=subject.placeholder, height=68 if is_compact else 90)
        st.form_submit_button(button, type="primary", on_click=_load_pasted, args=(subject,))
    if is_compact:
        st.toggle("Draw it", key="draw")


def _example(name: str) -> str:
    return f"the example “{name}”"


def _load_pasted(subject: Subject[Value]) -> None:
    _show(subject, set_entry(subject, st.session_state.pasted, f"the {subject.key} that you pasted"))


def _load_example(subject: Subject[Value], offered: Mapping[str, str]) -> None:
    # The pills act as buttons: none stays selected, since the next answer may be for a drawing.
    name, st.session_state.example = st.session_state.example, None
    _show(subject, set_entry(subject, offered[name], _example(name)))


def _show(subject: Subject[Value], entry: Entry[Value], keeps_drawing: bool = True) -> None:
    """Put an entry into the paste box and the editor. A refusal leaves the drawing alone."""
    state, is_refused = st.session_state, isinstance(entry.result, RAlignError)
    state.pasted = entry.text
    if not (is_refused and keeps_drawing):
        smiles = "" if is_refused else editor_smiles(*subject.sides(entry.value))
        agents = entry.result.agents if isinstance(entry.result, MappedReaction) else ()
        left_out = ", ".join(sorted(each.name for each in library().substances_in(agents)))
        state.editor = _Editor(state.editor.place, smiles, state.editor.number + 1, left_out)
