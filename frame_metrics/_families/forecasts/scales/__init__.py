"""The scale that divides a forecast's errors: which history it comes from, and for which rows."""
