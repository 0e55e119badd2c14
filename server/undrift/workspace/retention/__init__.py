"""Keeps the state folder within the user's limits."""
