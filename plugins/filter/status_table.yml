---
DOCUMENTATION:
  name: status_table
  short_description: Put a fleet into aligned tables
  description:
    - Lays out pools and nodes as the C(nodeops.karpenter.status) playbook prints them.
    - If the nodes have the field C(verdict), the grouped verdicts come first, and the tables are fitted to 120 columns.
      Without that field, each node's blockers are listed.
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
      description: Explain each node's verdict, if it has one, and its blockers.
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
