"""What a model found, as comparisons of its own predictions and as sentences about them."""
