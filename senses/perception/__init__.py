"""What a message or a tool call means. Plain Python, with no Django and no model."""
