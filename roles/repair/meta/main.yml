---
galaxy_info:
  author: The nodeops.karpenter authors
  description: Delete the claims of nodes that have been broken for too long
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
