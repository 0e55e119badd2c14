"""Rules for limits: in the settings, the file, the request and the written rules."""
