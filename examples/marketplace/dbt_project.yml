name: marketplace
profile: marketplace

flags:
  send_anonymous_usage_stats: false

models:
  marketplace:
    +materialized: table

vars:
  ab_assignments:
    - model: assignments
      unit: user
      unit_id: user_id
      experiment: experiment_id
      variant: variant
      timestamp: assigned_at
      where: not is_employee
      dimensions: [platform, {name: country, value: upper(country_code)}]
    - model: seller_roster  # no timestamp: sellers enter at the experiment's start
      unit: seller
      unit_id: seller_id
      experiment: experiment_id
      variant: variant

  ab_facts:
    - name: events
      model: events
      timestamp: occurred_at
      units: {user: user_id, seller: seller_id}
      dimensions: [category]
    - name: orders
      model: orders
      timestamp: occurred_at
      units: {user: user_id, seller: seller_id}
      dimensions: [category]
    - name: page_loads
      model: page_loads
      timestamp: loaded_at
      units: {user: user_id}
      dimensions: [page]
    - name: taps
      model: taps
      timestamp: tapped_at
      units: {user: user_id}

  ab_defaults:
    cuped_days: 7

  # The generated data ends here. Leave this out of a real project.
  ab_now: "2026-03-23 12:00:00"
