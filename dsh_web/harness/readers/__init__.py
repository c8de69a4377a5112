"""A reader for each harness turns its native events into neutral ones. Live events and past logs share it."""
