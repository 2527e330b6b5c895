models:
  - name: ab_columns
    description: Internal, stored. Where each field is in ab_ledger, and each term in ab_bucket_sums. It only grows.
    config:
      materialized: ab_stored
      meta: {superseded: null}

  - name: ab_table_days
    description: Internal. A count and a fingerprint of each day of each table, and whether this run must read it.
    # As a plain table, BigQuery would scan users' tables again for each stage that reads the fingerprints.
    config:
      materialized: ab_stored
      meta: {superseded: all_rows}

  - name: ab_ledger
    description: >
      Internal, stored. The values in use of the fact rows that live experiments need, and the first assignment rows of
      their units. It holds unit ids.
    config:
      materialized: ab_stored
      meta: {superseded: unrecorded_rows}

  - name: ab_ledger_days
    description: Internal, stored. Which days of which tables ab_ledger has, with their fingerprints.
    config:
      materialized: ab_stored
      meta: {superseded: earlier_snapshots}

  - name: ab_coverage
    description: Internal, stored. The rows that each table had on each day of a computation, to find gaps and lost days.
    config:
      materialized: ab_stored
