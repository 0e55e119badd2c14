"""Reads and repairs documents, and presentations, whose paragraphs are much the same."""
