"""The matches that golden files are made from. Each takes a client, and returns its room."""
