"""Pictures of any model with coefficients. matplotlib loads on first use."""
