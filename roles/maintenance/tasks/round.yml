---
- name: Take a place, hold the Node and drain it  # noqa: run-once[task]
  nodeops.karpenter.maintenance_round:
    stage: take
    hosts: "{{ _maintenance_round }}"
  run_once: true
  register: _maintenance_taken

- name: Work on the drained host
  when: inventory_hostname in _maintenance_taken.files
  # A play that ignores errors must not make tasks that failed look like tasks that succeeded.
  ignore_errors: false
  ignore_unreachable: false
  block:
    - name: Run the tasks
      ansible.builtin.include_tasks: "{{ _maintenance_taken.files[inventory_hostname] }}"

    # Otherwise a handler that reboots would run at the end of the play, on a node that is back in service.
    - name: Run their handlers
      ansible.builtin.meta: flush_handlers

    - name: Note that they have succeeded
      nodeops.karpenter.maintenance_round:
        stage: succeeded
  rescue:
    - name: Note why they have failed
      nodeops.karpenter.maintenance_round:
        stage: failed

- name: Return the Node, and wait for its workloads  # noqa: run-once[task]
  nodeops.karpenter.maintenance_round:
    stage: return
  run_once: true
