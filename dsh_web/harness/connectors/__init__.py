"""Wiring each harness to this app, by editing its own settings."""
