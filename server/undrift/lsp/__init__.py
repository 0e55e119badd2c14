"""The language server: a shell around `undrift.workspace`. Only here are there LSP types."""

from undrift.lsp.server import main

__all__ = ["main"]
