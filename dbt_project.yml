name: bucketwise
version: 0.1.1
config-version: 2
require-dbt-version: [">=1.10.6", "<2.0.0"]

test-paths: [tests/data]

models:
  bucketwise:
    plan: &step
      +materialized: table
      +post-hook: "{{ bucketwise.finish_step() }}"
    units: *step
    sums: *step
    statistics: *step
    publish: *step
