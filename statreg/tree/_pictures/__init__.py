"""A tree's pictures. matplotlib loads on first use."""
