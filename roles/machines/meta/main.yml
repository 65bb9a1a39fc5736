---
galaxy_info:
  author: The nodeops.karpenter authors
  description: Scale pools, and launch, drain and terminate machines through your own task files
  license: GPL-3.0-or-later
  min_ansible_version: "2.16"
dependencies: []
