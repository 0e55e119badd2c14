"""Writes the question for a reviewer, and turns its untrusted answer into proposals."""
