"""The encoder's atom embeddings, and the map of reaction space."""

from app.frame import start_page
from app.structure_input import REACTION, examples, structure_input

PROMPT = "The reaction is the same on every page."

start_page("Embeddings")
with structure_input(REACTION, PROMPT, "Show the embeddings", examples(), is_compact=True) as entry:
    from app.embedding_view import show_embeddings, show_map  # loads torch, so only once the inputs are on the page

    show_embeddings(entry.value.alignment)
    show_map(entry.value.alignment)
