"""graphfield beside other libraries, on the same data and splits: ``python -m benchmarks.peers``."""
