"""Which few causes account for the deviations."""
