"""Arrays to the estimates of a mixed model. Knows no names."""
