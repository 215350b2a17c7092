"""Ways to compute with a function g of a Laplacian. They know nothing of data."""
