"""What every method shares: reading tables, errors, settings, progress and results."""
