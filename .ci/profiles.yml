# sqlfluff compiles the package on its own, against an empty database.
lint:
  target: memory
  outputs:
    memory: {type: duckdb, path: ":memory:"}
