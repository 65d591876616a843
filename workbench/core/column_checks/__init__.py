"""Checks that give columns a role without an option: unusable columns, identifiers and repeated entity keys."""
