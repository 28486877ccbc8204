"""Answers for one reaction or a table of them."""
