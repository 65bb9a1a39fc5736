---
galaxy_info:
  author: The nodeops.karpenter authors
  description: Drain each host's Node, run your tasks on it, and return it
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
