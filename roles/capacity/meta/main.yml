---
galaxy_info:
  author: The nodeops.karpenter authors
  description: Relabel reserved capacity that has become on-demand
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
