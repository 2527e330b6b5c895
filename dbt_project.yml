name: bucketwise
version: 0.1.1
config-version: 2
require-dbt-version: [">=1.10.6", "<2.0.0"]

test-paths: [tests/data]

models:
  bucketwise:
    # Each step of a run records that it is done, in its last hook. See macros/run/steps.sql.
    plan:
      +materialized: table
      ab_metrics: &step
        +materialized: table
        +post-hook: &finish_step "{{ bucketwise.finish_step() }}"
      ab_observations: *step
      ab_coverage:
        +post-hook: ["{{ bucketwise.keep_where_days_are_lost() }}", *finish_step]
    units: *step
    sums: *step
    statistics: *step
    publish:
      +post-hook: "{{ bucketwise.finish_run() }}"
