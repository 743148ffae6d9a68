"""Our own detector, which scores the caller's voice and not other voices or the agent's echo."""
