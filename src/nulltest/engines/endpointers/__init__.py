"""From a detector's scores to speech and turn events."""
