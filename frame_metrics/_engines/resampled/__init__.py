"""The engine of the bootstrap, to which each resample of a group is one more group."""
