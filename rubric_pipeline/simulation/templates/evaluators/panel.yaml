# Six simulated graders, four to an item. This evaluator is released.
# Planted in them: sim-generous scores 0.8 too high, sim-guesser guesses 70% of the time,
# and sim-blurred cannot tell 3 from 4 on resolution.
rubric: rubrics/support-replies.yaml
labels: examples/data/simulated-panel-labels.csv
gold: examples/data/simulated-gold.csv
gold_sampling: random
items: examples/data/simulated-items.csv
