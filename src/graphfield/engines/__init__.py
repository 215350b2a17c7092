"""Condition a Gaussian field on Gaussian data. `protocol` is all that inference sees."""
