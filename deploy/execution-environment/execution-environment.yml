---
# One image for AWX and for the CronJob. Build the collection's tarball into deploy/awx/collections first.
version: 3
images:
  base_image:
    name: almalinux:9
dependencies:
  python_interpreter:
    package_system: python3.12
    python_path: /usr/bin/python3.12
  ansible_core:
    package_pip: ansible-core>=2.16
  ansible_runner:
    package_pip: ansible-runner
  galaxy:
    collections:
      - name: collections/nodeops-karpenter-2.0.0.tar.gz
        type: file
  # The collection brings its required libraries. These are the optional ones: EC2, and metrics.
  python:
    - boto3
    - prometheus-client
additional_build_files:
  - src: ../awx/collections/*.tar.gz
    dest: collections
