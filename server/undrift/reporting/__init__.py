"""Reports in formats that others read. It knows no terminal, editor or store."""
