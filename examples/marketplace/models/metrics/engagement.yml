exposures:
  - name: engagement_metrics
    type: analysis
    owner: {name: Growth}
    config:
      meta:
        ab:
          observations:
            - {name: actions, fact: events}
          metrics:
            - name: active_days
              description: Days with any action, per user
              numerator: {sum: [actions], groupby: [ab_date]}
              sets: [engagement]
            - name: day_7_retention
              description: Users who are active on the seventh day after they entered
              numerator: {sum: [actions], threshold: 0, window: {from: 7d, to: 8d}}
              sets: [engagement]
            - name: engaged_users
              description: Users with three or more contacts or favourites
              numerator: {sum: [contacts, favourites], at_least: 3}
              sets: [engagement]
