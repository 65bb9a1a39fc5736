---
# The account needs the overlay deploy/kubernetes/pause. Without pause_duration, the pause lasts until it is ended.
- name: Pause or resume every schedule
  hosts: >-
    {{ 'localhost' if karpenter_clusters | default(none) is none
       else groups[karpenter_clusters | trim] | default(undef(hint='karpenter_clusters names no inventory group.')) }}
  become: false
  gather_facts: false
  vars:
    ansible_connection: local
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    pause_is_ending: "{{ pause_state | default('present') == 'absent' }}"
    # Not default(), which would read a value that refers to an undefined variable as "every pool".
    pause_chosen_pools: "{{ pause_node_pools if query('ansible.builtin.varnames', '^pause_node_pools$') else omit }}"
    pause_started_by: Paused from AWX by {{ awx_user_name | default('a schedule') }}, in job {{ awx_job_id | default('unknown') }}
  tasks:
    - name: Start the pause
      nodeops.karpenter.pause:
        state: present
        reason: "{{ pause_reason | default(pause_started_by, true) }}"
        duration: "{{ pause_duration | default(omit, true) }}"
        node_pools: "{{ pause_chosen_pools }}"
      when: not pause_is_ending

    - name: End the pause
      nodeops.karpenter.pause:
        state: absent
        node_pools: "{{ pause_chosen_pools }}"
      when: pause_is_ending
