---
# The account needs the overlay deploy/kubernetes/pause. Without pause_duration, the pause lasts until it is ended.
- name: Pause or resume every schedule
  hosts: >-
    {{ 'localhost' if karpenter_clusters | default('') | nodeops.karpenter.setting is none
       else groups[karpenter_clusters | trim] | default(undef(hint='karpenter_clusters names no inventory group.')) }}
  become: false
  gather_facts: false
  vars:
    karpenter_strict: true
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    pause_is_ending: "{{ pause_state | default('present') == 'absent' }}"
    # Not default(), which would read a value that refers to an undefined variable as "every pool".
    pause_chosen_pools: "{{ pause_node_pools if query('ansible.builtin.varnames', '^pause_node_pools$') else '' }}"
    pause_started_by: Paused from AWX by {{ awx_user_name | default('a schedule') }}, in job {{ awx_job_id | default('unknown') }}
  module_defaults:
    group/nodeops.karpenter.k8s: "{{ lookup('nodeops.karpenter.connection') }}"
  tasks:
    - name: Stop on a mistyped variable
      ansible.builtin.fail:
        msg: "{{ query('nodeops.karpenter.mistakes') | join(' ') }}"
      when: query('nodeops.karpenter.mistakes') | length > 0

    - name: Start the pause
      nodeops.karpenter.pause:
        state: present
        reason: "{{ pause_reason | default('') | nodeops.karpenter.setting(pause_started_by) }}"
        duration: "{{ pause_duration | default('') | nodeops.karpenter.setting(omit) }}"
        node_pools: "{{ pause_chosen_pools | nodeops.karpenter.setting(omit, 'list') }}"
      when: not pause_is_ending

    - name: End the pause
      nodeops.karpenter.pause:
        state: absent
        node_pools: "{{ pause_chosen_pools | nodeops.karpenter.setting(omit, 'list') }}"
      when: pause_is_ending
