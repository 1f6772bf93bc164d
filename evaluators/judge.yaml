# A simulated model judge, with simulated held-out evidence. No model was called.
# This evaluator is held: the judge passes overall, but accepts too many wrong replies about refunds.
rubric: rubrics/support-replies.yaml
labels: examples/data/simulated-judge-labels.csv
items: examples/data/simulated-items.csv
models:
  sim-judge:
    observed_model_snapshot: simulated-judge-1
    observed_vendor: simulated
    observed_family: simulated-large
    prompt: examples/prompts/judge.txt
    decoding_settings: {temperature: 0}
generator:
  observed_model_snapshot: simulated-agent-1
  observed_vendor: simulated
  observed_family: simulated-small
held_out:
  evidence: examples/data/simulated-evidence.csv
  oracle: the simulation's own answer key
release:
  slices: [accounts, refunds, shipping]
