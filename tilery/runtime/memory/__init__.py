"""The address space of a launch, and the way from a place to its cells."""
