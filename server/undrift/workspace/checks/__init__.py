"""The project's own linters and tests, run after each turn. See docs/checks.md."""
