models:
  - name: ab_stored_experiments
    description: >
      Internal, stored. A row for each published computation, with its decision. The public views show each experiment's
      latest, so adding a row here replaces all of its results at once. Rows with a `change` are revisions, and stay.
    config:
      materialized: ab_stored
      meta: {superseded: superseded_publications, migration: migration_statements}
