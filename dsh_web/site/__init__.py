"""What spans every app. It has no models."""
