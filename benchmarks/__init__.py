"""Timings and studies that are too slow or too noisy for the tests."""
