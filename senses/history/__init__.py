"""What has happened to a mind: its log, and all that is worked out from it."""
