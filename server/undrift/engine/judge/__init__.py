"""From changes and a request to explained changes and findings."""
