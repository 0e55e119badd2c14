"""What the rules about records share: reading, placing and writing them, and their patterns."""
