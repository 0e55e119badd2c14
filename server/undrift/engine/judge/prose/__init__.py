"""Rules for text that people read."""
