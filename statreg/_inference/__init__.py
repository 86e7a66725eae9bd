"""Each question about a fitted model, answered once, from the contract alone."""
