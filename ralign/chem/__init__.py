"""Reactions, atom maps, reaction centres, the reagent library and drawings."""
