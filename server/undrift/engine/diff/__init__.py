"""From two versions to changes. Knows nothing of the request."""
