"""Rules for Word, Excel and PowerPoint files. The other rules judge their text as any other."""
