"""Readings in words."""
