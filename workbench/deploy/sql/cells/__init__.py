"""Read a table's cells in SQL as `Column.encode` reads them, or fail."""
