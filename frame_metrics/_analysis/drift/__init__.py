"""How far the columns of a frame have moved from those of a reference."""
