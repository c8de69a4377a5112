"""Moving in from the three plugins. No original is changed, and a second run doubles nothing."""
