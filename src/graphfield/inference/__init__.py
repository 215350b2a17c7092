"""From arrays of data to a posterior, through the engine protocol alone."""
