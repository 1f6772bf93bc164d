"""Whether a run's scores are fit to train on."""
