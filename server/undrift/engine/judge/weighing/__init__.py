"""Decides what no rule decides: the request's evidence, spread along links, and then weighed."""
