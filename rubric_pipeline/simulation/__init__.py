"""Synthetic graders with planted defects."""
