"""Snapshots, turns and reverts of one folder. `workspace.Workspace` is the way in.

Hooks load this package before every prompt, so it imports nothing.
"""
