"""Results in, charts and styled tables out. `reading` needs neither Altair nor Great Tables."""
