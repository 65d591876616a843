"""The task, its columns and its errors. Everything else builds on these."""
