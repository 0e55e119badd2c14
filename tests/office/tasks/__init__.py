"""Model-written edits of Office files, each once as requested and once with one fault.

They were written without sight of the code that judges them. Every third is held out: do not read
or run those while you work on the rules.
"""

from importlib import import_module


def load(held_out=False):
    prefix = "held_out_" if held_out else ""
    modules = (import_module(f"{__name__}.{prefix}{app}") for app in ("excel", "word", "slides"))
    return [task for module in modules for task in module.TASKS]
