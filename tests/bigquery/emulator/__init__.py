"""A stand-in for BigQuery on 127.0.0.1: Google's analyzer judges each statement, and DuckDB runs it.

Published emulators accept much that BigQuery refuses, and guess the types of results.
"""
