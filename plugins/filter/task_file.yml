---
DOCUMENTATION:
  name: task_file
  short_description: Find a task file, and check that it holds a list of tasks
  description: A relative path is tried beside the playbook, and then where Ansible was started. Blank gives null.
  version_added: 1.1.0
  author: The nodeops.karpenter authors (!UNKNOWN)
  positional: playbook_dir
  options:
    _input:
      description: The path as it was given.
      type: raw
      required: true
    playbook_dir:
      description: Ansible's variable of the same name.
      type: str
      required: true
EXAMPLES: |
  - name: Run the launch file
    ansible.builtin.include_tasks: "{{ machines_launch_tasks | nodeops.karpenter.task_file(playbook_dir) }}"
RETURN:
  _value:
    description: The absolute path.
    type: str
