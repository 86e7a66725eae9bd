"""Tables of models: `model_table` by variable and level, and `compare` by coefficient."""
