"""The places where rows are aggregated: in memory, in a polars scan, or in a remote engine."""
