"""The ways to reach a model, the user's consent to one, and reviews in the background."""
