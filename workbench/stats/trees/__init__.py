"""One grower for every tree, on tables of one byte per cell."""
