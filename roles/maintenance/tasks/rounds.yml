---
- name: Plan the rounds  # noqa: run-once[task]
  nodeops.karpenter.maintenance_round:
    stage: plan
  run_once: true
  register: _maintenance_plan

# Ansible runs an include once for all the hosts that have the same item, and one include after another.
- name: Run each round
  ansible.builtin.include_tasks: round.yml
  loop: "{{ _maintenance_plan.rounds | select('contains', inventory_hostname) | list }}"
  loop_control:
    loop_var: _maintenance_round

- name: Come back for the hosts that had to wait
  ansible.builtin.include_tasks: rounds.yml
  when: _maintenance_plan.rounds | length > 0
