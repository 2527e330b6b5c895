models:
  - name: ab_bucket_sums
    description: >
      Internal, stored. Daily increments for each slice, arm and bucket, 48 sums to a row. ab_layout says which sums
      make a metric, and ab_buckets shows them by name.
    config:
      materialized: ab_stored

  - name: ab_layout
    description: Internal, stored. Each metric of each computation as it was defined, and its columns in ab_bucket_sums.
    config:
      materialized: ab_stored
