"""The result of a review: its entries, how they are undone, and its JSON."""
