"""The result of a fit, on the user's scale and by the user's ids."""
