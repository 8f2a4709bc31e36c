"""A grid of scenarios: its points, its file, its measures and its plots."""
