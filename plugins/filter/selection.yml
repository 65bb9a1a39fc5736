---
DOCUMENTATION:
  name: selection
  short_description: Turn selection variables into module options
  description: Reads each value as P(nodeops.karpenter.setting#filter) does, and leaves out those that are unset.
  version_added: 1.0.0
  author: The nodeops.karpenter authors (!UNKNOWN)
  options:
    _input:
      description: The pools to select.
      type: raw
      required: true
    within:
      description: The pools that the whole pass is limited to.
      type: raw
    names:
      description: The names of Nodes or NodeClaims to select.
      type: raw
    label_selectors:
      description: Label selectors, one a line.
      type: raw
EXAMPLES: |
  - name: Enforce the TTL where a survey said to
    nodeops.karpenter.liveness:
    module_defaults:
      nodeops.karpenter.liveness: "{{ 'default, gpu' | nodeops.karpenter.selection(names='') }}"
RETURN:
  _value:
    description: Any of C(names), C(node_pools) and C(label_selectors).
    type: dict
