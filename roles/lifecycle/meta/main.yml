---
galaxy_info:
  author: The nodeops.karpenter authors
  description: Register, initialize and time out NodeClaims, and mirror their Nodes' readiness
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
