"""Time, for every call that needs it: what a column's values mean as times, and the calendar."""
