exposures:
  - name: search_metrics
    type: analysis
    owner: {name: Search}
    config:
      meta:
        ab:
          observations:
            - {name: searches, fact: events, where: "event = 'search'"}
            - {name: views, fact: events, where: "event = 'view'"}
            - {name: contacts, fact: events, where: "event = 'contact'"}
            - {name: favourites, fact: events, where: "event = 'favourite'"}
          metrics:
            - name: contact_rate
              description: Sessions with a contact, per session with a search
              numerator: {sum: [contacts], groupby: [session_id]}
              denominator: {sum: [searches], groupby: [session_id]}
              sets: [search]
            - name: views_per_search
              description: Listings opened, per search
              numerator: views
              denominator: searches
              sets: [search]
            - name: searches_per_user
              description: Searches, per user
              numerator: searches
              sets: [search]
            - name: favourites_per_user
              description: Listings saved as a favourite, per user
              numerator: favourites
              sets: [search]
