"""Check the user's data and line them up with the graph. Ids and pandas go no further."""
