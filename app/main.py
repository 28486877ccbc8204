"""Start with `streamlit run app/main.py`."""

import sys
from pathlib import Path

import streamlit as st

ROOT = Path(__file__).resolve().parents[1]
# Streamlit puts only this folder on the path, and pages import `app` and `ralign` from the one above.
if str(ROOT) not in sys.path:
    sys.path.insert(0, str(ROOT))

st.set_page_config(page_title="RAlign", page_icon=str(ROOT / "assets" / "logo.svg"), layout="wide")
st.html("<style>[data-testid=stMainBlockContainer] { padding: 2.5rem 2rem 4rem; }</style>")
st.html(f"<script>{(ROOT / 'app' / 'editor.js').read_text('utf-8')}</script>", unsafe_allow_javascript=True)
st.logo(str(ROOT / "assets" / "logo.svg"))
TITLES = {
    "conditions": "Conditions",
    "yields": "Yield",
    "sites": "Site selectivity",
    "enantioselectivity": "Enantioselectivity",
    "batch": "Batch",
    "next_plate": "Next plate",
    "my_data": "My data",
    "attention": "Attention",
    "embeddings": "Embeddings",
}
st.navigation(
    [st.Page(ROOT / "pages" / f"{name}.py", title=title) for name, title in TITLES.items()], position="top"
).run()
