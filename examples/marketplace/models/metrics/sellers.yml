# Observations belong to no unit, so seller metrics reuse the buyers'.
exposures:
  - name: seller_metrics
    type: analysis
    owner: {name: Sellers}
    config:
      meta:
        ab:
          metrics:
            - name: contacts_per_seller
              description: Buyers' messages, per seller
              numerator: contacts
              sets: [sellers]
            - name: revenue_per_seller
              description: Revenue before refunds, per seller
              numerator: revenue
              sets: [sellers]
            - name: busy_sellers
              description: Sellers with five or more orders
              numerator: {sum: [sales], at_least: 5}
              sets: [sellers]
