"""The typed records that the parts exchange."""
