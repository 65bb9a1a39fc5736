---
galaxy_info:
  author: The nodeops.karpenter authors
  description: Keep the disruption taint on exactly the selected nodes
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
