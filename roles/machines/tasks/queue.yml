---
- name: Give each machine a host of its own
  nodeops.karpenter.machine_job:
    stage: queue
    job: "{{ item }}"
  loop: "{{ _machines_jobs }}"
  # Each host gets the cluster's variables, which may hold credentials.
  no_log: true
  changed_when: false
  tags: [always]

- name: Note that this cluster has files to run
  ansible.builtin.group_by:
    key: _karpenter_busy_clusters
  when: _machines_jobs | length > 0
  changed_when: false
  tags: [always]
