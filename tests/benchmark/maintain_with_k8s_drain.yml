---
- name: Drain and uncordon every Node
  hosts: all
  serial: 1
  connection: local
  gather_facts: false
  vars:
    ansible_python_interpreter: "{{ ansible_playbook_python }}"
    ansible_pipelining: true
  tasks:
    - name: Drain the Node
      kubernetes.core.k8s_drain:
        name: "{{ inventory_hostname }}"
        delete_options:
          wait_timeout: 600

    - name: Run the tasks
      ansible.builtin.import_tasks: do_nothing.yml

    - name: Uncordon the Node
      kubernetes.core.k8s_drain:
        name: "{{ inventory_hostname }}"
        state: uncordon
