models:
  - name: ab_fact_rows
    description: Internal. A view of the ledger's fact rows, with each observation, id, key and dimension as a named column.

  - name: ab_cells
    description: >
      Internal. An integer for each combination of experiment, variant and assignment dimensions, so that later steps
      group by one number.

  - name: ab_units
    description: >
      Internal. A row for each unit of each experiment being computed: when it entered, its cell and its bucket, and
      whether it counts. This is the one place that decides who is in an experiment.

  - name: ab_segments
    description: Internal. Each cell's value in each slicing, and the segments under which its units are summed.

  - name: ab_slices
    description: Internal. The slices that each segment's sums add up to, with their names.
