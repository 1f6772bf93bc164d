status: passed
report_ref:
  key: panel-558b0c21a5ee
  run_id: '20270104-161047-546660'
evaluator_configuration:
  observed_model_snapshot:
  observed_vendor:
  observed_family:
  prompt_hash:
  rubric_hash: e2476c9963fce5b1e64b551f68c3f57e5fc2448fe67d84cd371bf0a434eb36aa
  tools_and_context_hash:
  decoding_settings:
  acceptance_threshold: 3.0
generator_configuration_ref:
held_out_set:
  reference_and_digest:
    digest: '58d00913757ce4c2a5b8040eafb94bf6fb89cae281716bf2a121819fe095d1e8'
    n_items: 250
    files:
    - file: examples/data/simulated-gold.csv
      digest: '58d00913757ce4c2a5b8040eafb94bf6fb89cae281716bf2a121819fe095d1e8'
  ground_truth_reference_and_digest:
    digest: '58d00913757ce4c2a5b8040eafb94bf6fb89cae281716bf2a121819fe095d1e8'
    n_items: 250
    files:
    - file: examples/data/simulated-gold.csv
      digest: '58d00913757ce4c2a5b8040eafb94bf6fb89cae281716bf2a121819fe095d1e8'
  oracle_or_human_adjudication:
  development_split_exclusion:
  blinding_and_initial_answer_commitment:
preregistered_rules:
  task_slices:
  correctness_and_wrong_answer_equivalence:
  abstentions_missing_and_exclusions:
    abstentions:
    max_missing_share: 0.1
  minimum_sample_sizes:
    min_items: 30
  acceptance_thresholds:
    min_kappa: 0.6
    max_false_acceptance: 0.2
    max_false_rejection: 0.2
    max_unchecked_share: 0.2
  uncertainty_method: '95% intervals, Wilson''s for rates. A rule on a rate or a coefficient passes only if the unfavourable
    limit passes.'
paired_counts:
metrics:
  evaluator_accuracy:
    numerator:
    denominator:
    estimate:
    interval:
  evaluator_error_given_generator_error:
    numerator:
    denominator:
    estimate:
    interval:
  same_wrong_answer_given_both_wrong:
    numerator:
    denominator:
    estimate:
    interval:
  false_acceptance_given_generator_error:
    numerator:
    denominator:
    estimate:
    interval:
  false_rejection_given_generator_correct:
    numerator:
    denominator:
    estimate:
    interval:
  confidence_calibration_if_used:
per_item_evidence_ref:
disagreements_and_resolution_refs:
executable_check_refs:
human_acceptance_or_hold_ref:
limitations_and_failed_slices:
recalibration_triggers:
  any_change_to:
  - the model's snapshot or its decoding settings
  - the prompt
  - the rubric
  - the tools and context
  - the acceptance threshold
  - the generator
  - the mix of tasks
  seen:
previous_report_and_re_review_refs:
