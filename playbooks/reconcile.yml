---
- name: Reconcile Karpenter's nodes
  hosts: >-
    {{ 'localhost' if karpenter_clusters | default(none) is none
       else groups[karpenter_clusters | trim] | default(undef(hint='karpenter_clusters names no inventory group.')) }}
  # No cluster waits for a slow one.
  strategy: "{{ 'free' if karpenter_clusters | default('') else 'linear' }}"
  become: false
  gather_facts: false
  vars: &on_the_controller
    _karpenter_playbook: reconcile
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
  # The first task checks every variable, which leaves nothing for the roles' validation tasks to do.
  tasks:
    - name: Check the variables
      nodeops.karpenter.begin_pass:
      tags: [always]

    - name: Run the lifecycle
      ansible.builtin.import_role:
        name: nodeops.karpenter.lifecycle
        tasks_from: steps
        rolespec_validate: false
      tags: [lifecycle]

    - name: Sync the capacity type
      ansible.builtin.import_role:
        name: nodeops.karpenter.capacity
        tasks_from: steps
        rolespec_validate: false
      tags: [capacity]

    - name: Apply the disruption taint
      ansible.builtin.import_role:
        name: nodeops.karpenter.disruption
        rolespec_validate: false
      tags: [disruption]

    - name: Repair broken nodes
      ansible.builtin.import_role:
        name: nodeops.karpenter.repair
        rolespec_validate: false
      tags: [repair]

    - name: Retire due nodes
      ansible.builtin.import_role:
        name: nodeops.karpenter.retirement
        rolespec_validate: false
      tags: [retirement]

    - name: Scale pools, drain machines and find those to launch
      ansible.builtin.import_role:
        name: nodeops.karpenter.machines
        tasks_from: steps
        rolespec_validate: false
      tags: [machines]

    - name: Queue the task files
      ansible.builtin.import_role:
        name: nodeops.karpenter.machines
        tasks_from: queue
        rolespec_validate: false
      tags: [machines]

    - name: Report, unless there are task files to run
      ansible.builtin.import_role:
        name: nodeops.karpenter.report
        tasks_from: steps
        rolespec_validate: false
      when: "'_karpenter_busy_clusters' not in group_names"
      tags: [always, report]

    - name: Fail if a step failed
      nodeops.karpenter.end_pass:
      when: "'_karpenter_busy_clusters' not in group_names"
      tags: [always]

# A host whose task file cannot reach a server drops out alone. The clusters are here so that not all can.
- name: Launch and terminate machines
  hosts: "{{ (groups._karpenter_busy_clusters + groups._karpenter_machines | default([])) if '_karpenter_busy_clusters' in groups else '!all' }}"
  strategy: host_pinned
  become: false
  gather_facts: false
  vars:
    _karpenter_playbook: reconcile
  tasks:
    # A variable of the play would also apply to the servers that a task file delegates to.
    - name: Run this host's tasks on the controller
      ansible.builtin.set_fact:
        ansible_connection: local
        ansible_python_interpreter: "{{ ansible_playbook_python }}"
        ansible_pipelining: true
        _karpenter_cluster: "{{ inventory_hostname }}"
        _karpenter_jobs: "{{ _machines_handed_out if ansible_limit | default('') else [] }}"
      when: _karpenter_cluster is not defined
      tags: [always]

    - name: Let the files see the cluster's host as their own
      ansible.builtin.set_fact:
        inventory_hostname: "{{ _karpenter_cluster }}"  # noqa: var-naming[read-only]
        group_names: "{{ _karpenter_group_names }}"  # noqa: var-naming[read-only]
      when: _karpenter_group_names is defined
      tags: [always]

    - name: Run the task files
      ansible.builtin.import_role:
        name: nodeops.karpenter.machines
        tasks_from: files
        rolespec_validate: false
      tags: [machines]

- name: Report on the machines too
  hosts: "{{ groups._karpenter_busy_clusters | default('!all') }}"
  strategy: free
  become: false
  gather_facts: false
  vars: *on_the_controller
  tasks:
    - name: See what has become of the machines
      nodeops.karpenter.machine_job:
        stage: close
      tags: [always]

    - name: Report
      ansible.builtin.import_role:
        name: nodeops.karpenter.report
        tasks_from: steps
        rolespec_validate: false
      tags: [always, report]

    - name: Fail if a step failed
      nodeops.karpenter.end_pass:
      tags: [always]
