"""Keeps the picture of the files as last seen, and says what has changed since."""
