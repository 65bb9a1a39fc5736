---
namespace: nodeops
name: karpenter
version: 2.0.0
readme: README.md
authors:
  - The nodeops.karpenter authors
description: Karpenter's node reconciliation as declarative, idempotent Ansible steps
license:
  - GPL-3.0-or-later
tags: [cloud, infrastructure, kubernetes, karpenter, aws]
dependencies: {}
# Galaxy requires an address. Set it to where you host this repository before you publish.
repository: https://git.example.com/nodeops/karpenter
build_ignore:
  - .*
  - "*.tar.gz"
  - CONTRIBUTING.md
  - Makefile
  - build
  - collections
  - deploy
  - pyproject.toml
  - tests
