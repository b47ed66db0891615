"""Data and oracles that the tests share."""
