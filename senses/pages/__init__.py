"""The views, and what shapes data for them."""
