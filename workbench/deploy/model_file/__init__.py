"""The model file format: its table of stored fields, serialization, migration and redaction."""
