"""An evaluator against held-out ground truth."""
