"""Snapshots, turns and reverts of one folder.

Other packages import only `workspace`, `hooks`, `views` and `errors`. Hooks load this package
before every prompt, so it imports nothing.
"""
