"""Checks that content which took another form is all still there."""
