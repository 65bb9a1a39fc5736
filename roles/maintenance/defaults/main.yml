---
# Written by `make reference`. Each is unset, and docs/variables.md says what that means.
maintenance_tasks:
maintenance_node:
maintenance_max_in_flight:
maintenance_window:
maintenance_timeout:
maintenance_force:
maintenance_reason:
