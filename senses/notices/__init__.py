"""A mind speaking first: rarely, and for a reason."""
