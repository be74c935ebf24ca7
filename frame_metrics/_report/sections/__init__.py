"""Each module answers one question of a report, and adds its section to the draft."""
