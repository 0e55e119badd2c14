"""Has each turn judged, and holds its report against the files as they are now."""
