"""The editor, paste box and examples. Whichever was used last gives the reaction, which the URL then holds."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import streamlit as st
from streamlit_ketcher import st_ketcher

from ralign.chem.assets import asset_rows
from ralign.chem.drawing import editor_smiles
from ralign.chem.parser import parse_reaction
from ralign.chem.understanding import MappedReaction, understand
from ralign.errors import RAlignError

_EXAMPLES = {row["name"]: row["reaction"] for row in asset_rows("examples.tsv")}
_MAX_URL_CHARACTERS = 4_000
_EDITOR_HEIGHT, _EDITOR_BUTTONS_HEIGHT = 510, 65


@dataclass(frozen=True)
class Entry:
    result: MappedReaction | RAlignError
    origin: str
    """Completes "Answer for ..."."""


@dataclass
class _Editor:
    """Ketcher reads its value only as it starts, so each new value needs a new editor under a new key."""

    smiles: str = ""
    number: int = 0
    applied: str | None = None
    is_started: bool = False

    @property
    def key(self) -> str:
        return f"editor-{self.number}"


@contextmanager
def reaction_input() -> Iterator[Entry]:
    """Draw the inputs, and let the caller draw the answer."""
    state = st.session_state
    if "editor" not in state:
        state.editor = _Editor()
        if linked := st.query_params.get("reaction"):
            _load(linked, "the reaction in the link")
        else:
            _load_example(next(iter(_EXAMPLES)))
    editor: _Editor = state.editor
    # Until Apply is pressed, the editor's value is the one that it was given.
    drawn = state.get(editor.key)
    if drawn is not None and drawn != (editor.smiles if editor.applied is None else editor.applied):
        editor.applied = drawn
        _read(drawn, "your drawing, as it was when you pressed Apply")

    left, right = st.columns([2, 1], gap="medium")
    frame = left.container(height=_EDITOR_HEIGHT + _EDITOR_BUTTONS_HEIGHT, border=False).empty()
    with right:
        _paste_box_and_examples()

    def draw_editor() -> None:
        with frame:
            st_ketcher(editor.smiles, height=_EDITOR_HEIGHT, key=editor.key)
        editor.is_started = True

    # A starting editor keeps the browser busy for seconds, so the answer goes first.
    if editor.is_started:
        draw_editor()
    else:
        frame.caption("The editor is starting.")
    yield state.entry
    if not editor.is_started:
        draw_editor()


def _paste_box_and_examples() -> None:
    st.markdown("**Draw** the reaction and press **Apply**, or paste it. Reagents can be left out.")
    with st.form("paste", border=False):
        st.text_area("Reaction SMILES or RXN text", key="pasted", placeholder="reactants>>product", height=90)
        st.form_submit_button("Suggest conditions", type="primary", on_click=_load_pasted)
    st.pills("Examples", list(_EXAMPLES), key="example", on_change=_load_chosen_example, wrap=True)


def _load_pasted() -> None:
    _load(st.session_state.pasted, "the reaction that you pasted")


def _load_chosen_example() -> None:
    # The pills act as buttons: none stays selected, since the next answer may be for a drawing.
    name, st.session_state.example = st.session_state.example, None
    _load_example(name)


def _load_example(name: str) -> None:
    _load(_EXAMPLES[name], f"the example “{name}”")


def _load(text: str, origin: str) -> None:
    """Read text that did not come from the editor, and show it there. A refusal leaves the drawing alone."""
    result = _read(text, origin)
    if isinstance(result, MappedReaction):
        st.session_state.editor = _Editor(editor_smiles(result.alignment), st.session_state.editor.number + 1)


def _read(text: str, origin: str) -> MappedReaction | RAlignError:
    result: MappedReaction | RAlignError
    try:
        result = understand(parse_reaction(text))
    except RAlignError as error:
        result = error
    st.session_state.entry, st.session_state.pasted = Entry(result, origin), text
    if len(text) <= _MAX_URL_CHARACTERS:
        st.query_params["reaction"] = text
    else:
        st.query_params.pop("reaction", None)
    return result
