"""Spark and DuckDB: the summaries as queries. Imported when such a frame is first given."""
