"""A folder for each kind of model, and the public classes that they share."""
