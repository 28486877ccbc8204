"""Where a model looked, and a test of whether that mattered."""

from app.frame import start_page
from app.sidebar import device_input
from app.structure_input import REACTION, examples, structure_input

PROMPT = "The reaction is the same on every page."

start_page("Attention")
with structure_input(REACTION, PROMPT, "Show the attention", examples(), is_compact=True) as entry:
    device = device_input()
    from app.attention_view import show_explanation  # loads torch, so only once the inputs are on the page

    show_explanation(entry.value, device)
