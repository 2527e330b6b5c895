exposures:
  - name: commerce_metrics
    type: analysis
    owner: {name: Checkout}
    config:
      meta:
        ab:
          observations:
            - {name: carts, fact: events, where: "event = 'cart'"}
            - {name: purchases, fact: events, where: "event = 'purchase'"}
            - {name: ad_clicks, fact: events, where: "event = 'ad_click'"}
            - {name: sales, fact: orders, where: "kind = 'sale'"}
            - {name: revenue, fact: orders, where: "kind = 'sale'", value: amount}
            - {name: refunds, fact: orders, where: "kind = 'refund'", value: amount}
          metrics:
            - name: conversion
              description: Users with an order
              numerator: {sum: [sales], threshold: 0}
              sets: [commerce]
            - name: first_day_conversion
              description: Users with an order in their first 24 hours
              numerator: {sum: [sales], threshold: 0, window: {to: 1d}}
              sets: [commerce]
            - name: checkout_completion
              description: Sessions with a purchase within an hour of the cart, per session with a cart
              numerator: {sum: [purchases], groupby: [session_id], after: carts, within: 1h}
              denominator: {sum: [carts], groupby: [session_id]}
              sets: [commerce]
            - name: orders_per_user
              description: Orders, per user
              numerator: sales
              sets: [commerce]
            - name: order_value
              description: Revenue, per order
              numerator: revenue
              denominator: sales
              sets: [commerce]
            - name: revenue_per_user
              description: Revenue before refunds, per user
              numerator: revenue
              sets: [commerce]
            - name: capped_revenue_per_user
              description: Revenue per user, with the biggest spenders capped
              numerator: {sum: [revenue], cap: p99}
              sets: [commerce]
            - name: refunds_per_user
              description: Money refunded, per user
              numerator: refunds
              direction: decrease
              sets: [commerce]
            - name: ad_clicks_per_user
              description: Clicks on ads, per user
              numerator: ad_clicks
            - name: income_per_user
              description: Our 10% commission after refunds, plus 0.20 an ad click
              formula: 0.1 * (revenue_per_user - refunds_per_user) + 0.2 * ad_clicks_per_user
              sets: [commerce]
