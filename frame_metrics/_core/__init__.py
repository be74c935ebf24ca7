"""What every layer uses: terms, columns, errors and settings."""
