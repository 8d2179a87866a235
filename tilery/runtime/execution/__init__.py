"""Running ops on sets of blocks in lockstep."""
