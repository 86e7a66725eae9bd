"""Unordered classes, as nnet::multinom."""
