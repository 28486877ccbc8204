"""Labels from raw tables, training and metrics."""
