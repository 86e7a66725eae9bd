"""Linear and generalized linear mixed models."""
