# Copy a target into your profiles.yml, under the name that your dbt_project.yml gives as `profile`.
my_project:
  target: duckdb
  outputs:
    duckdb:
      type: duckdb
      path: warehouse.duckdb

    # docs/bigquery.md has the roles, APIs and one-time steps.
    bigquery:
      type: bigquery
      method: oauth  # after `gcloud auth application-default login`
      project: "{{ env_var('BIGQUERY_PROJECT') }}"
      dataset: experiments
      location: US  # that of your assignment and fact tables
      threads: 4
      # For the Python model: an existing bucket for its code and logs, and the region in which it runs.
      gcs_bucket: "{{ env_var('BIGQUERY_BUCKET') }}"
      compute_region: us-central1
