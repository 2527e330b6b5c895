seeds:
  - name: ab_glossary
    description: What each verdict, decision, health check and insight means, and what to do about it.
    columns:
      - {name: topic, description: "`verdict`, `decision`, `check` or `insight`."}
      - {name: name, description: "The value as it appears in `verdict`, `decision`, `check_name` or `insight`."}
      - {name: label, description: A short name to show.}
      - {name: meaning, description: What it means.}
      - {name: advice, description: What to do.}
