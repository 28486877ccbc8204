"""A reaction and its reagents in, a yield out."""

from app.frame import start_page
from app.sidebar import device_input, model_input
from app.structure_input import REACTION, examples, structure_input

PROMPT = "**Draw** the reaction and press **Apply**, or paste it. Then choose its reagents below."

start_page("Yield")
with structure_input(REACTION, PROMPT, "Predict the yield", examples("yield")) as entry:
    model, device = model_input("yield"), device_input()
    from app.yield_view import show_yield  # loads torch, so only once the inputs are on the page

    show_yield(entry.value, model, device)
