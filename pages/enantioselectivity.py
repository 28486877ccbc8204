"""Which chiral phosphoric acid adds a thiol to an imine with most ee."""

from app.frame import start_page
from app.sidebar import device_input
from app.structure_input import examples, molecules, structure_input

PROMPT = "**Draw** an N-acyl imine and a thiol and press **Apply**, or paste them. No product is needed."
PAIR = molecules("pair", "Imine and thiol SMILES")

start_page("Enantioselectivity of thiol addition")
with structure_input(PAIR, PROMPT, "Rank the catalysts", examples("enantio")) as entry:
    device = device_input()
    from app.selectivity_view import show_catalysts  # loads torch, so only once the inputs are on the page

    show_catalysts(entry.value, device)
