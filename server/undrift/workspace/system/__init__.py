"""The disk, git and other processes. Nothing here knows of the store."""
