---
- name: Plan the rounds  # noqa: run-once[task]
  nodeops.karpenter.maintenance_round:
    stage: plan
  run_once: true
  register: _maintenance_plan

# Ansible runs an include once for all the hosts that have the same item, in the order in which the hosts ask for it.
- name: Keep to the order of the hosts
  throttle: 1
  block:
    - name: Run each round
      ansible.builtin.include_tasks:
        file: round.yml
        apply:
          throttle: 0
      loop: "{{ _maintenance_plan.rounds | select('contains', inventory_hostname) | list }}"
      loop_control:
        loop_var: _maintenance_round

- name: Come back for the hosts that had to wait
  ansible.builtin.include_tasks: rounds.yml
  when: _maintenance_plan.rounds | length > 0
