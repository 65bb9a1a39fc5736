---
# Written by `make reference`. Every type is raw, because -e and AWX surveys deliver text.
argument_specs:
  main:
    short_description: Say what a pass did, and write its reports
    description: Every variable may be given as text, as C(-e) and AWX surveys deliver it.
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
      karpenter_strict:
        type: raw
        description: 'With C(false), the names of variables are not checked. Default: C(true).'
      karpenter_node_pools:
        type: raw
        description: 'Only nodes in these pools are worked on. Setting it taints, launches and terminates
          nothing. Default: Every pool.'
      karpenter_node_classes:
        type: raw
        description: 'Only claims of these node classes are worked on. Write each as C(Kind) or C(group/Kind).
          Default: Every class.'
      karpenter_controlled_node_classes:
        type: raw
        description: The node classes that a controller looks after. Without it, Karpenter's Lease decides.
      karpenter_kubeconfig:
        type: raw
        description: 'The path of a kubeconfig, or its content. See choosing the cluster. Default: As
          kubectl.'
      karpenter_context:
        type: raw
        description: 'The kubeconfig context to use. Default: The current one.'
