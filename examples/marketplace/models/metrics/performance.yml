exposures:
  - name: performance_metrics
    type: analysis
    owner: {name: Platform}
    config:
      meta:
        ab:
          observations:
            - {name: loads, fact: page_loads}
            - {name: slow_loads, fact: page_loads, where: load_ms > 1000}
            - {name: load_ms, fact: page_loads, value: load_ms}
          metrics:
            - name: load_p50
              description: Median page load, in milliseconds
              quantile: {of: load_ms, q: 0.5}
              direction: decrease
              sets: [performance]
            - name: load_p90
              description: 90th percentile of page loads, in milliseconds
              quantile: {of: load_ms, q: 0.9}
              direction: decrease
              sets: [performance]
            - name: slow_load_share
              description: Page loads that take over a second
              numerator: slow_loads
              denominator: loads
              direction: decrease
              sets: [performance]
