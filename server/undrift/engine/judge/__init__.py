"""From changes and a request to verdicts. `pipeline` lists the rules."""
