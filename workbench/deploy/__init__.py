"""Taking a fitted model out of the process that made it."""
