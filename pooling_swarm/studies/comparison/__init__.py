"""Rules and settings side by side at equal error: `compare`, `tune` and `league`."""
