---
DOCUMENTATION:
  name: is_routine
  short_description: Tell whether liveness could have nothing to say about its options
  description:
    - The C(lifecycle) role skips M(nodeops.karpenter.liveness) on a settled fleet only if this is true.
    - It is false for a value that the module would refuse, and for those that it may warn of, which are any
      C(pool_ttls) or C(pool_initialization_ttls), and a C(ttl) above Karpenter's own.
  version_added: 1.0.0
  author: The nodeops.karpenter authors (!UNKNOWN)
  options:
    _input:
      description: Any of the module's TTL options, and C(max_deletions). Blank is unset.
      type: dict
      required: true
EXAMPLES: |
  - name: Run liveness if there is work for it, or a setting to question
    nodeops.karpenter.liveness:
      ttl: "{{ ttl }}"
    when: "registration.unfinished > 0 or not {'ttl': ttl} | nodeops.karpenter.is_routine"
RETURN:
  _value:
    description: Whether the options are routine.
    type: bool
