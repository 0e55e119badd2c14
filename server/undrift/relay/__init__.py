"""Measures an assistant by round trips: an edit, its inverse, and what came back."""
