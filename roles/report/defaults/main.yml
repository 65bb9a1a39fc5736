---
# "" is unset. meta/argument_specs.yml says what each one means.
report_fail_on_drift: false
report_cluster: ""
report_json_path: ""
report_markdown_path: ""
report_metrics_path: ""
report_pushgateway_url: ""
