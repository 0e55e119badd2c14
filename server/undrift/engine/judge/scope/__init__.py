"""Rules for what a request covers, in any format."""
