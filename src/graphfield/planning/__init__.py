"""Where to observe next, and how much more to observe."""
