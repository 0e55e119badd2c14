"""Word, Excel and PowerPoint files as text for the diff, and edits to that text as edits to XML."""
