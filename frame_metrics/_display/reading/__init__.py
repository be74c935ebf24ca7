"""A result of any host, read into what charts and styled tables take."""
