---
# Written by `make reference`. Every type is raw, because -e and AWX surveys deliver text.
argument_specs:
  main:
    short_description: Replace the nodes that are due
    author: The nodeops.karpenter authors
    options:
      retirement_rules:
        type: raw
        description: 'The rules that say which nodes are due, and when they may go. Default: Off.'
