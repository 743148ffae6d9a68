"""What is stored of calls that have no speech labels, and what follows from it."""
