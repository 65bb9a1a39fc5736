---
groups:
  - name: karpenter-reconciler
    rules:
      - alert: KarpenterReconcileNoRecentPass
        # In turn: the last success is old; passes run and none has succeeded; nothing reports at all.
        expr: |
          time() - max by (cluster) (karpenter_reconcile_last_success_timestamp_seconds) > 600
          or (
            max by (cluster) (karpenter_reconcile_last_pass_timestamp_seconds)
            unless max by (cluster) (karpenter_reconcile_last_success_timestamp_seconds)
          )
          or absent(karpenter_reconcile_last_pass_timestamp_seconds)
        for: 5m
        labels:
          severity: warning
        annotations:
          summary: No pass has succeeded lately. Read the last job's output.

      - alert: KarpenterNodePoolUnhealthy
        expr: min by (cluster, nodepool) (karpenter_reconcile_nodepool_healthy) == 0
        for: 10m
        labels:
          severity: warning
        annotations:
          summary: Nodes of {{ $labels.nodepool }} fail to register. Check its image, user data and network.

      - alert: KarpenterNodePoolKeepsLosingClaims
        # One deletion holds this for 20 minutes, so it takes three, a TTL apart, to fire.
        expr: sum by (cluster, nodepool) (max_over_time(karpenter_reconcile_nodeclaims_deleted[20m])) > 0
        for: 45m
        labels:
          severity: warning
        annotations:
          summary: NodeClaims of {{ $labels.nodepool }} keep running out of time, and are being replaced in a loop.

      - alert: KarpenterMaxDeletionsReached
        expr: sum by (cluster) (karpenter_reconcile_nodeclaims_waiting{reason="MaxDeletionsReached"}) > 0
        labels:
          severity: critical
        annotations:
          summary: More NodeClaims have expired than one pass may delete. Later passes will delete the rest.
