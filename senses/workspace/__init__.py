"""Watching folders: which mind each belongs to, the scan, the pulse and the state files."""
