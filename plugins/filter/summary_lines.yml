---
DOCUMENTATION:
  name: summary_lines
  short_description: Put a summary into a few lines
  description: Says for each step what changed, what waits and why, by name.
  version_added: 1.0.0
  author: The nodeops.karpenter authors (!UNKNOWN)
  options:
    _input:
      description: What P(nodeops.karpenter.summary#filter) returns.
      type: dict
      required: true
EXAMPLES: |
  - name: Say what liveness did
    ansible.builtin.debug:
      msg: "{{ {'liveness': liveness} | nodeops.karpenter.summary | nodeops.karpenter.summary_lines }}"
RETURN:
  _value:
    description: The lines.
    type: list
    elements: str
