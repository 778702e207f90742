root: README
subtrees:
  - caption: The article
    entries:
      - file: docs/replication
      - file: notebooks/normal_location
      - file: notebooks/bernoulli
      - file: notebooks/location_scale
      - file: notebooks/propositions
      - file: notebooks/geometric_contamination
      - file: notebooks/claims
  - caption: Guides
    entries:
      - file: docs/reproducing
      - file: docs/library
      - file: docs/studies
      - file: docs/tutorial
      - file: docs/trial
      - file: docs/regression
      - file: docs/interpreting
      - file: docs/planning
      - file: docs/draws
      - file: docs/files
  - caption: Reference
    entries:
      - file: docs/reference
      - file: docs/equations
      - file: docs/site/formulas
      - file: docs/limits
      - file: docs/performance
      - file: docs/architecture
      - file: CHANGELOG
