# For make mutate. The threshold is here because gremlins ignores it on the command line.
unleash:
  timeout-coefficient: 10
  threshold:
    efficacy: 90
