"""Where rows are aggregated: in memory, in a polars query, in Spark or DuckDB, or resampled."""
