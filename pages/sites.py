"""Which C-H of a heteroarene a radical takes."""

from app.frame import start_page
from app.sidebar import device_input
from app.structure_input import examples, molecules, structure_input

PROMPT = "**Draw** a heteroarene and press **Apply**, or paste it. Then pick a radical below."

start_page("Site selectivity of radical C-H functionalisation")
with structure_input(molecules("arene", "Heteroarene SMILES"), PROMPT, "Rank the sites", examples("sites")) as entry:
    device = device_input()
    from app.selectivity_view import show_sites  # loads torch, so only once the inputs are on the page

    show_sites(entry.value, device)
