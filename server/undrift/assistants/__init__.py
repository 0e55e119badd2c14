"""Connects assistants: their hooks' payloads in, turns out, and the hooks' set-up."""
