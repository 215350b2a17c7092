"""One script for each library. Each reads a task from a folder, and leaves its answer there."""
