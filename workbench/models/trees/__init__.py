"""Single trees, and rule sets."""
