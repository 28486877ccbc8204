"""Features, networks and model folders."""
