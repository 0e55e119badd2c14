"""The only code that reads the words of a request."""
