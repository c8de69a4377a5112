"""What the models need: the list of senses, folder paths and validators."""
