"""A module per suite. Each has datasets(rows) and run(harness)."""
