---
# The tarball lies beside this file. To follow a repository instead, use "type: git", its URL and a version.
collections:
  - name: nodeops.karpenter
    type: file
    source: collections/nodeops-karpenter-2.0.0.tar.gz
