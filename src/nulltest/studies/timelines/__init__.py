"""Makes the timelines of a study that follows turns."""
