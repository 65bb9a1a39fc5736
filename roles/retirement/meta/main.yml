---
galaxy_info:
  author: The nodeops.karpenter authors
  description: Retire the nodes that are due, within windows, limits and budgets
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
