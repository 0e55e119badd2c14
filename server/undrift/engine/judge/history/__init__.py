"""Judges a turn in the light of other turns and of the user's own edits."""
