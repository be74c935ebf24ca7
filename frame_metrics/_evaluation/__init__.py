"""One call's work on an engine: what it reads, in which passes, and under which checks."""
