"""Decoding, tokens, words and numbers. Knows nothing of files, requests or changes."""
