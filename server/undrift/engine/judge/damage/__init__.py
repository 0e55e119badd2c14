"""Rules for damage, which the two versions prove whatever was asked."""
