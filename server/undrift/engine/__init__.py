"""From old bytes, new bytes and a request to a report. No files, clock, git or LSP."""
