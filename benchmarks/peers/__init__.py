"""graphfield beside other libraries, on the same data: ``python -m benchmarks.peers``."""
