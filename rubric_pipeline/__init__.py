"""Measures the people and models that grade training data."""
