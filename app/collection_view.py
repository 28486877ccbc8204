"""Adding and removing a lab's own precedents."""

from functools import partial

import streamlit as st

from app.frame import refusals
from app.jobs import reaction_column_input, table_upload
from ralign.chem.measurements import YIELD_RULES
from ralign.chem.plate import likely_targets
from ralign.chem.tables import open_table
from ralign.nn.collection import stored_collection
from ralign.predict.report import notices_html
from ralign.store import COLLECTIONS
from ralign.train.collection import add_collection


def show_collections() -> None:
    st.markdown(
        "Your lab's reactions show first on the Conditions page, failures too, and move the ranking. "
        "They stay on this computer."
    )
    with refusals():
        _add()
    for name in COLLECTIONS.names():
        with st.container(border=True), refusals():
            with st.container(horizontal=True, vertical_alignment="center"):
                st.text(name)
                st.popover("Delete", key=f"ask {name}").button(
                    "Yes, delete it for good", f"delete {name}", on_click=COLLECTIONS.delete, args=(name,)
                )
            card = stored_collection(name).card
            st.html(notices_html((), [f"{card.rows:,} reactions, added {card.date}. {card.left_out}"]))


def _add() -> None:
    path = table_upload("Your reactions, with their reagents and yields", "collection table")
    if path is None:
        return
    head = open_table(path).head
    column, targets = reaction_column_input(head), likely_targets(head, "yield")
    first, second = st.columns(2, gap="medium")
    name = first.text_input("Name of the collection", path.stem[:60].strip("_")).strip()
    target = second.selectbox("Column with the yield", head.header, targets[0] if targets else None, help=YIELD_RULES)
    if st.button("Add to my precedents", type="primary", disabled=not target):
        bar = st.progress(0.0)
        add_collection(path, name, target=target, column=column, progress=partial(_advance, bar))
        bar.empty()


def _advance(bar: "st.delta_generator.DeltaGenerator", task: str, done: int, total: int) -> None:
    bar.progress(done / max(total, 1), task)
