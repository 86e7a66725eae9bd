"""What linear and generalized linear models share: both end in a least-squares solution."""
