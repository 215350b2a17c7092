"""The published figures, and measurements of what is only proved: ``python -m experiments``.

Each experiment is a function without arguments that returns a `Result`. All of them use
graphfield's public interface alone, and fixed seeds.
"""
