"""The calls that a turn page draws and plays."""
