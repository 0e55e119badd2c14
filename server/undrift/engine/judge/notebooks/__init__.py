"""Judges a notebook by the source of its cells, with its outputs apart."""
