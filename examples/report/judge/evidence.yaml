status: held
report_ref:
  key: judge-6399cd7f993a
  run_id: '20270104-161046-889967'
evaluator_configuration:
  observed_model_snapshot: simulated-judge-1
  observed_vendor: simulated
  observed_family: simulated-large
  prompt_hash: '41adf15672850788510ad7ae8438a4b225f4141b03ea56c255fc8b179a30bba2'
  rubric_hash: e2476c9963fce5b1e64b551f68c3f57e5fc2448fe67d84cd371bf0a434eb36aa
  tools_and_context_hash:
  decoding_settings:
    temperature: 0
  acceptance_threshold: 3.0
generator_configuration_ref: d958a0b68c5354b28314924ba7b6cc65c3a92512d2a0ffe6a15b97bc3131913e
held_out_set:
  reference_and_digest:
    digest: c6f14c2387952bf10220668d2272b23728a0758e87a406cc58118ebfb1785215
    n_items: 1200
    files:
    - file: examples/data/simulated-evidence.csv
      digest: '3c941e5a46a7a06401cdc7a979ef9501eea5a9b9655b28d24665ef441536d52d'
  ground_truth_reference_and_digest:
    digest: '7b442392d30ff43f649becdc62a39527402fe788c81b398ab74194abaec89608'
    n_items: 1200
    files:
    - file: examples/data/simulated-evidence.csv
      digest: '3c941e5a46a7a06401cdc7a979ef9501eea5a9b9655b28d24665ef441536d52d'
  oracle_or_human_adjudication: the simulation's own answer key
  development_split_exclusion:
  blinding_and_initial_answer_commitment:
    blinding: verified
    n_unverified: 0
    n_not_blind: 0
    n_revised: 0
preregistered_rules:
  task_slices:
  - accounts
  - refunds
  - shipping
  correctness_and_wrong_answer_equivalence: exact
  abstentions_missing_and_exclusions:
    abstentions: exclude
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
- slice: (all)
  both_correct: 689
  generator_wrong_evaluator_correct: 242
  generator_correct_evaluator_wrong: 95
  both_wrong: 174
  same_wrong_answer: 118
  generator_wrong_evaluator_accepts: 55
  abstentions_and_missing: 27
- slice: accounts
  both_correct: 251
  generator_wrong_evaluator_correct: 79
  generator_correct_evaluator_wrong: 30
  both_wrong: 40
  same_wrong_answer: 31
  generator_wrong_evaluator_accepts: 6
  abstentions_and_missing: 12
- slice: refunds
  both_correct: 222
  generator_wrong_evaluator_correct: 73
  generator_correct_evaluator_wrong: 32
  both_wrong: 73
  same_wrong_answer: 46
  generator_wrong_evaluator_accepts: 41
  abstentions_and_missing: 7
- slice: shipping
  both_correct: 216
  generator_wrong_evaluator_correct: 90
  generator_correct_evaluator_wrong: 33
  both_wrong: 61
  same_wrong_answer: 41
  generator_wrong_evaluator_accepts: 8
  abstentions_and_missing: 8
metrics:
  evaluator_accuracy:
    numerator: 931
    denominator: 1200
    estimate: 0.7758333333333334
    interval:
    - 0.7513789958523931
    - 0.7985273021484315
  evaluator_error_given_generator_error:
    numerator: 174
    denominator: 416
    estimate: 0.4182692307692308
    interval:
    - 0.3718271618679413
    - 0.46620693750136044
  same_wrong_answer_given_both_wrong:
    numerator: 118
    denominator: 174
    estimate: 0.6781609195402298
    interval:
    - 0.6055426558492535
    - 0.74308246458743
  false_acceptance_given_generator_error:
    numerator: 55
    denominator: 407
    estimate: 0.13513513513513514
    interval:
    - 0.10531368926528897
    - 0.17177971593162566
  false_rejection_given_generator_correct:
    numerator: 31
    denominator: 766
    estimate: 0.04046997389033943
    interval:
    - 0.028655274277269452
    - 0.05687072340224686
  confidence_calibration_if_used:
    table: confidence_bins
    n_confidence: 1200
    brier_score: 0.13767883333333336
    calibration_error: 0.06295000000000005
per_item_evidence_ref: evidence_items
disagreements_and_resolution_refs:
  table: evidence_disagreements
  n_disagreements: 479
  n_unresolved: 169
executable_check_refs:
human_acceptance_or_hold_ref:
  hold_reasons:
  - 'max_false_acceptance: Against evidence in the slice refunds, false acceptance is 28.3% (41 of 145 wrong answers; 95%
    interval 21.6% to 36.1%); the interval must lie at or below 20%. Change the judge''s model or prompt and collect new evidence,
    or have a person sign off.'
limitations_and_failed_slices:
- kind: failed_rule
  slice: refunds
  rule: max_false_acceptance
  subject:
  finding: Against evidence in the slice refunds, false acceptance is 28.3% (41 of 145 wrong answers; 95% interval 21.6% to
    36.1%); the interval must lie at or below 20%.
- kind: shared_errors
  slice: (all)
  finding: The evaluator errs more often where the generator errs.
- kind: related_models
  slice: (all)
  finding: sim-judge has the generator's vendor, and may share its mistakes.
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
