"""Draw or paste a reaction, and read conditions."""

from app.answer_view import show_answer
from app.frame import start_page
from app.sidebar import constraints_input, device_input, model_input
from app.structure_input import REACTION, examples, structure_input

PROMPT = "**Draw** the reaction and press **Apply**, or paste it. Reagents can be left out."

start_page("Reaction conditions")
with structure_input(REACTION, PROMPT, "Suggest conditions", examples()) as entry:
    model, constraints, device = model_input("conditions"), constraints_input(), device_input()
    show_answer(entry.value, constraints, model, device)
