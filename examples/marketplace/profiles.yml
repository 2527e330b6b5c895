marketplace:
  target: local
  outputs:
    local:
      type: duckdb
      path: marketplace.duckdb
      threads: 2
