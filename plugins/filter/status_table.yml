---
DOCUMENTATION:
  name: status_table
  short_description: Put a fleet into aligned tables
  description: Lays out pools and nodes as the C(nodeops.karpenter.status) playbook prints them.
  version_added: 1.0.0
  author: The nodeops.karpenter authors (!UNKNOWN)
  options:
    _input:
      description: >-
        The result of M(nodeops.karpenter.node_info), with at least the fields C(node), C(node_pool), C(state),
        C(capacity_type), C(allocatable), C(pod_requests), C(ttl_left), C(blockers) and C(held_by_budget).
      type: dict
      required: true
    cluster:
      description: A name to put in the first line.
      type: str
    explain:
      description: Add each blocker's message, one a line.
      type: bool
      default: false
EXAMPLES: |
  - name: Show the fleet
    ansible.builtin.debug:
      msg: "{{ fleet | nodeops.karpenter.status_table }}"
RETURN:
  _value:
    description: The lines.
    type: list
    elements: str
