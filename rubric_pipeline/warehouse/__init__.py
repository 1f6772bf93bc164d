"""Publishing runs, and reading them back."""
