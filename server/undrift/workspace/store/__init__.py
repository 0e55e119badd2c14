"""One workspace's SQLite store. All SQL is here, and each table has one module."""
