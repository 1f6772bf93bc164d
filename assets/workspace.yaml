load_from:
  - python_module:
      module_name: rubric_pipeline.assets.definitions
      location_name: rubric-pipeline
