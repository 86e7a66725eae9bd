"""From a model frame to a tree's flat arrays and its cp table."""
