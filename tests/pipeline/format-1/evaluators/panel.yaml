gold: gold.csv
labels: labels.csv
rubric: rubrics/rubric.yaml
