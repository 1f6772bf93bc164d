"""What a project must remember and cannot recompute."""
