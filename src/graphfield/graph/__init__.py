"""Graphs: ids at the edge, arrays underneath."""
