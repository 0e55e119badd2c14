"""Follows values and words from the old files to the new ones, whatever their format."""
