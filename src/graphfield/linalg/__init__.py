"""Linear algebra on arrays. Nothing here knows of graphs, priors or data."""
