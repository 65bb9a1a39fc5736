---
galaxy_info:
  author: The nodeops.karpenter authors
  description: Say what a pass did, and write it as JSON, Markdown or metrics
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
