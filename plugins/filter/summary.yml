---
DOCUMENTATION:
  name: summary
  short_description: Gather the results of a pass into one summary
  description: Builds the document that the report role prints, stores as the job's artifact and writes as JSON.
  version_added: 1.0.0
  author: The nodeops.karpenter authors (!UNKNOWN)
  options:
    _input:
      description: Maps each step's name to its registered result. Empty results are left out.
      type: dict
      required: true
    cluster:
      description: The cluster's name in reports and metrics.
      type: str
      default: default
    check_mode:
      description: Whether the results are those of a check run.
      type: bool
      default: false
    started:
      description: When the pass began, in seconds since the epoch.
      type: float
    most_entries:
      description: How many entries to keep of each step's lists.
      type: int
      default: 200
EXAMPLES: |
  - name: Keep the summary
    ansible.builtin.set_fact:
      pass_summary: "{{ {'liveness': liveness} | nodeops.karpenter.summary(cluster='prod') }}"
RETURN:
  _value:
    description: >-
      Has C(server), C(context), C(cluster), C(paused), C(warnings),
      C(check_mode), C(changed), C(failed), C(duration), C(counts), C(pool_health), and C(steps),
      which holds each step's result.
    type: dict
