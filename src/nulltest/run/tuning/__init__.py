"""The tuner: one half of the speakers chooses a front end, and the other half judges it."""
