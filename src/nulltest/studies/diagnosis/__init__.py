"""What `nulltest turns` asks of calls that have no speech labels."""
