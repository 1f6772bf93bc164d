name: quality
version: '1'
overall_scale:
- 1
- 2
- 3
- 4
- 5
dimensions:
- key: truth
  question: How is its truth?
  scale: &id001
  - 1
  - 2
  - 3
  - 4
  - 5
  anchors:
    1: truth at level 1
    2: truth at level 2
    3: truth at level 3
    4: truth at level 4
    5: truth at level 5
- key: style
  question: How is its style?
  scale: *id001
  anchors:
    1: style at level 1
    2: style at level 2
    3: Reworded.
    4: style at level 4
    5: style at level 5
