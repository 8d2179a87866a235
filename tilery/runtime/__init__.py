"""Arguments, memory, planning and the scheduling of blocks."""
