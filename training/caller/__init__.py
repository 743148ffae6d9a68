"""Trains the caller detector. docs/caller.md has the command, the data and the split."""
