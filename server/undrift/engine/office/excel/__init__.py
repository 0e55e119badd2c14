"""Reads and repairs workbooks."""
