"""The engine for Spark and DuckDB. Imported when such a frame is first given."""
