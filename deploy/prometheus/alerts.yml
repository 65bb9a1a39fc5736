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

      - alert: KarpenterLaunchesKeepFailing
        # One failure holds this for 15 minutes, so it takes several to fire.
        expr: sum by (cluster, nodepool) (max_over_time(karpenter_reconcile_launches_failed[15m])) > 0
        for: 30m
        labels:
          severity: warning
        annotations:
          summary: Machines of {{ $labels.nodepool }} keep failing to launch. Read their claims' Launched condition.

      - alert: KarpenterMachineStuckLeaving
        expr: max by (cluster, nodepool) (karpenter_reconcile_machine_leaving_seconds) > 3600
        labels:
          severity: warning
        annotations:
          summary: A machine of {{ $labels.nodepool }} has been leaving for over an hour. The report says what holds it.

      - alert: KarpenterRepairCircuitBreakerTripped
        expr: sum by (cluster, nodepool) (karpenter_reconcile_nodeclaims_waiting{reason="TooManyUnhealthy"}) > 0
        for: 5m
        labels:
          severity: critical
        annotations:
          summary: Too many nodes of {{ $labels.nodepool }} are unhealthy, so none is repaired. Look for a common cause.

      - alert: KarpenterRetirementStalled
        # Each retirement starts the two hours again, and so does a closed window or a pause.
        expr: |
          sum by (cluster, nodepool) (
            karpenter_reconcile_nodeclaims_waiting{step="retirement", reason!~"OutsideWindow|Paused"}
          ) > 0
          unless on (cluster, nodepool) max_over_time(karpenter_reconcile_nodes_retired[5m]) > 0
        for: 2h
        labels:
          severity: warning
        annotations:
          summary: Nodes of {{ $labels.nodepool }} are due, and none has been retired for two hours. The report says why.

      - alert: KarpenterRollStalled
        expr: sum by (cluster, nodepool) (karpenter_reconcile_roll_stalled) > 0
        labels:
          severity: critical
        annotations:
          summary: A workload from {{ $labels.nodepool }} has not come back, so the roll has stopped. The report names it.

      - alert: KarpenterNodePoolBelowSize
        expr: |
          max by (cluster, nodepool) (karpenter_reconcile_nodepool_ready_nodes)
          < max by (cluster, nodepool) (karpenter_reconcile_nodepool_replicas)
        for: 1h
        labels:
          severity: warning
        annotations:
          summary: Pool {{ $labels.nodepool }} has had fewer Ready nodes than its replicas for an hour.

      - alert: KarpenterHostOutOfUse
        expr: max by (cluster, host) (karpenter_reconcile_host_out_of_use) > 0
        labels:
          severity: warning
        annotations:
          summary: The server {{ $labels.host }} has failed twice in a row. Mend it, and name it in machines_retry_hosts.

      - alert: KarpenterPausedForLong
        expr: max by (cluster) (karpenter_reconcile_paused) > 0
        for: 6h
        labels:
          severity: warning
        annotations:
          summary: A pause has been on for six hours. End it if the incident is over.
