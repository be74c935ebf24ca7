"""Why a score moved: a new mix of segments, or new scores within them."""
