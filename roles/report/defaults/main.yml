---
# Written by `make reference`. Each is unset, and docs/variables.md says what that means.
report_json_path:
report_markdown_path:
report_plan_path:
report_metrics_path:
report_pushgateway_url:
report_cluster:
report_fail_on_drift:
