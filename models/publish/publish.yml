models:
  - name: ab_stored_experiments
    description: >
      Internal, stored. A row for each published computation. The public views show each experiment's latest, so adding
      a row here replaces all of its results at once.
    config:
      materialized: ab_stored
