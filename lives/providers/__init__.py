"""Who runs a consultation. A provider takes a target, an identity and a question, and gives a reply."""
