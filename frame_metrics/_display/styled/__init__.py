"""Results as tables to hand over. Only `render` knows Great Tables."""
