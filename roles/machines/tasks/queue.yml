---
- name: Give each machine a host of its own
  nodeops.karpenter.machine_job:
    stage: queue
    job: "{{ item }}"
  loop: "{{ _machines_jobs }}"
  # Each host gets the cluster's variables, which may hold credentials.
  no_log: true
  tags: [always]
