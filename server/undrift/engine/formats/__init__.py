"""From text to units: definitions, records, sections. Knows one version of one file."""
