models:
  - name: ab_fingerprints
    description: Internal, stored. Hashes of all that a live experiment's sums were made from, to find what has changed since.
    config:
      materialized: ab_stored
      meta: {superseded: superseded_fingerprints}

  - name: ab_bucket_sums
    description: >
      Internal, stored. Daily increments for each slice, arm and bucket, 48 sums to a row. ab_layout says which sums
      make a metric, and ab_buckets shows them by name.
    config:
      materialized: ab_stored
      meta: {superseded: superseded_sums}

  - name: ab_pieces
    description: Internal, stored. Which rows of ab_bucket_sums make each computation's sums. Most are earlier ones'.
    config:
      materialized: ab_stored

  - name: ab_layout
    description: Internal, stored. Each metric of each computation as it was defined, and its columns in ab_bucket_sums.
    config:
      materialized: ab_stored
