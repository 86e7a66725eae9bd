"""Whether a regression suits its data: influence, collinearity, residuals, cross-validation."""
