"""Rules for source code, its tests and its checks."""
