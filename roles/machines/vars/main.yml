---
# Launches come first, since a drain may be waiting for their room.
_machines_handed_out: "{{ machines_launch_result.jobs | default([]) + machines_termination_result.jobs | default([]) }}"
# In the playbook, each machine has a host of its own, which has that one job.
_machines_jobs: "{{ _karpenter_jobs | default(_machines_handed_out) }}"
