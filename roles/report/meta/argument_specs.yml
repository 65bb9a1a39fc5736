---
# Written by `make reference`. Every type is raw, because -e and AWX surveys deliver text.
argument_specs:
  main:
    short_description: Say what a pass did, and write its reports
    author: The nodeops.karpenter authors
    options:
      report_json_path:
        type: raw
        description: The file to write the summary to as JSON.
      report_markdown_path:
        type: raw
        description: The file to write the summary to as Markdown.
      report_plan_path:
        type: raw
        description: The file in which a check run saves its plan.
      report_metrics_path:
        type: raw
        description: The file to write Prometheus metrics to.
      report_pushgateway_url:
        type: raw
        description: The Pushgateway to send metrics to.
      report_cluster:
        type: raw
        description: 'The cluster''s name in reports and metrics. Default: The inventory host, C(karpenter_context)
          or C(default).'
      report_fail_on_drift:
        type: raw
        description: 'Whether a check run fails if a real pass would change something. Default: C(false).'
