"""Starts and ends turns, and logs each edit with its author."""
