"""Every public call, through every way in, on tables that nothing was tuned to."""
