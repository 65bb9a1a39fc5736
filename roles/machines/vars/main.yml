---
_machines_have_a_selection: >-
  {{ machines_node_pools | nodeops.karpenter.selection(names=machines_names, label_selectors=machines_label_selectors)
     | length > 0 }}
_machines_files:
  launch: "{{ machines_launch_tasks | nodeops.karpenter.task_file(playbook_dir) }}"
  terminate: "{{ machines_terminate_tasks | nodeops.karpenter.task_file(playbook_dir) }}"
_machines_options: "{{ lookup('nodeops.karpenter.role_options', 'machines') }}"
_machines_termination_options: >-
  {{ _machines_options if machines_launch_timeout | nodeops.karpenter.setting is none
     else _machines_options | combine({'launch_timeout': machines_launch_timeout}) }}
_machines_failure:
  kind: "{{ 'NodeClaim' if _machines_entry.node_claim else 'Node' }}"
  name: "{{ _machines_entry.node_claim or _machines_entry.node }}"
  node_pool: "{{ _machines_entry.node_pool or '' }}"
  # It goes into the claim's condition and the report, where a task that hides its output must stay hidden.
  message: >-
    {{ 'A task with no_log failed' if ansible_failed_task.no_log | default(false)
       else _machines_failed_task ~ ansible_failed_result.msg | default('no message') | string | truncate(400) }}
# The message of the fail module is written to be read alone.
_machines_failed_task: >-
  {{ '' if not ansible_failed_task.name | default('') or ansible_failed_task.action.split('.') | last == 'fail'
     else "The task '" ~ ansible_failed_task.name ~ "' failed: " }}
_machines_left_over: >-
  {{ _machines_failure | combine({
       'reason': 'MachineLeftOver',
       'message': 'Its claim went while it was launched. Terminate the server that carries the uid '
                  ~ _machines_entry.uid ~ ' yourself: ' ~ _machines_failure.message}) }}
