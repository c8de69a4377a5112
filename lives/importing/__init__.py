"""Bringing in personas that users already have."""
