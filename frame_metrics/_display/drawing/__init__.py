"""What all charts draw with."""
