"""The report on calls that have no speech labels."""
