models:
  - name: ab_statistics
    description: >-
      This run's results, health checks, insights and decisions, computed in Python from the bucket sums.
      One wide table, in which `kind` says what a row is. Internal: read the views over it.

  - name: ab_stored_statistics
    description: The rows of ab_statistics, kept for every published experiment. Internal; its shape never changes.
