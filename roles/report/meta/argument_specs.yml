---
# Every type is raw, because a typed spec refuses or mangles what -e and AWX surveys deliver.
argument_specs:
  main:
    short_description: Say what a pass did, and write it as JSON, Markdown or metrics
    version_added: 1.0.0
    author: The nodeops.karpenter authors
    description: Every variable may be given as a string, and a blank one is unset.
    options:
      report_fail_on_drift:
        type: raw
        default: false
        description: Fail a check run if a real pass would change something. It has no effect on a real pass.
      report_cluster:
        type: raw
        description: >-
          The cluster's name in reports and metrics. If unset, the inventory host under C(karpenter_clusters), else
          O(karpenter_context), else V(default).
      report_json_path:
        type: raw
        description: The file to write the summary to as JSON.
      report_markdown_path:
        type: raw
        description: The file to write the summary to as Markdown.
      report_metrics_path:
        type: raw
        description: The file to write Prometheus metrics to, atomically. Not written in a check run.
      report_pushgateway_url:
        type: raw
        description: The Pushgateway to send metrics to. Not sent in a check run.
      karpenter_kubeconfig:
        type: raw
        description: >-
          The path of a kubeconfig. See P(nodeops.karpenter.connection#lookup) for the other connection variables.
      karpenter_context:
        type: raw
        description: The kubeconfig context to use.
      karpenter_node_pools:
        type: raw
        description: The pools that the whole pass is limited to.
      karpenter_node_classes:
        type: raw
        version_added: 1.1.0
        description: The node classes that the whole pass is limited to.
      karpenter_controlled_node_classes:
        type: raw
        version_added: 1.1.0
        description: The node classes whose claims a controller looks after, in place of Karpenter's Lease.
      karpenter_strict:
        type: raw
        version_added: 1.1.0
        description: Whether an unknown variable with one of our prefixes stops the run. If unset, it gets a warning.
