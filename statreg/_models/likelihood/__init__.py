"""What the models of classes and of times share: Newton's method, tests and errors."""
