---
# On a settled fleet, two tasks and their lists are saved, and a third can trust the server's cache.
_lifecycle_is_settled: "{{ lifecycle_registration_result.unfinished | default(1) == 0 }}"
# Liveness still runs if it may object to a setting, so that a wrong one shows before it matters.
_lifecycle_liveness_options:
  ttl: "{{ lifecycle_ttl }}"
  pool_ttls: "{{ lifecycle_pool_ttls }}"
  launch_ttl: "{{ lifecycle_launch_ttl }}"
  initialization_ttl: "{{ lifecycle_initialization_ttl }}"
  pool_initialization_ttls: "{{ lifecycle_pool_initialization_ttls }}"
  max_deletions: "{{ lifecycle_max_deletions }}"
