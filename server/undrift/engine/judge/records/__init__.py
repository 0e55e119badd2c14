"""Rules for tables and other lists of records."""
