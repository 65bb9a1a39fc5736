---
DOCUMENTATION:
  name: setting
  short_description: Read a variable as -e or an AWX survey delivers it
  description: Turns a value that may have arrived as a string into what a module option takes.
  version_added: 1.0.0
  author: The nodeops.karpenter authors (!UNKNOWN)
  positional: unset, kind
  options:
    _input:
      description: The variable's value.
      type: raw
      required: true
    unset:
      description: What to return for null or a blank string. Usually C(omit).
      type: raw
    kind:
      description: How to read the value.
      type: str
      default: text
      choices:
        text: As it is, without the space around it.
        flag: As a boolean.
        path: As a path, relative to where Ansible was started.
        list: As names in lower case, split at commas and line breaks.
        lines: As a list, split at line breaks only.
        mapping: As JSON, or as C(key=value) or C(key:value) pairs split at commas and line breaks.
EXAMPLES: |
  - name: Enforce the TTL in the pools that a survey named
    nodeops.karpenter.liveness:
      node_pools: "{{ survey_pools | default('') | nodeops.karpenter.setting(omit, 'list') }}"
RETURN:
  _value:
    description: The value, or O(unset).
    type: raw
