"""The files that people write: rubrics and evaluators, and the key that freezes them."""
