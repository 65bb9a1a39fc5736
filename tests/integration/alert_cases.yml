---
rule_files:
  - ../../deploy/prometheus/alerts.yml
tests:
  - name: Each alert fires for the cluster or pool in trouble, and for no other
    interval: 1m
    input_series:
      - {series: 'karpenter_reconcile_last_pass_timestamp_seconds{cluster="fine"}', values: 0+60x60}
      - {series: 'karpenter_reconcile_last_success_timestamp_seconds{cluster="fine"}', values: 0+60x60}
      - {series: 'karpenter_reconcile_last_success_timestamp_seconds{cluster="stalled"}', values: 0+0x60}
      - {series: 'karpenter_reconcile_last_pass_timestamp_seconds{cluster="never"}', values: 0+60x60}
      - {series: 'karpenter_reconcile_nodepool_healthy{cluster="fine", nodepool="web"}', values: 1+0x60}
      - {series: 'karpenter_reconcile_nodepool_healthy{cluster="fine", nodepool="gpu"}', values: 0+0x60}
      - {series: 'karpenter_reconcile_nodeclaims_deleted{cluster="fine", nodepool="web"}', values: _x40 9 stale}
      - series: karpenter_reconcile_nodeclaims_deleted{cluster="fine", nodepool="gpu"}
        values: 1 stale _x14 1 stale _x14 1 stale
      - {series: 'karpenter_reconcile_nodeclaims_waiting{cluster="fine", reason="WithinTTL"}', values: 5+0x60}
      - {series: 'karpenter_reconcile_nodeclaims_waiting{cluster="flood", reason="MaxDeletionsReached"}', values: 5+0x60}
    promql_expr_test:
      - expr: count by (alertname, cluster, nodepool) (ALERTS{alertstate="firing"})
        eval_time: 50m
        exp_samples:
          - {labels: '{alertname="KarpenterReconcileNoRecentPass", cluster="stalled"}', value: 1}
          - {labels: '{alertname="KarpenterReconcileNoRecentPass", cluster="never"}', value: 1}
          - {labels: '{alertname="KarpenterNodePoolUnhealthy", cluster="fine", nodepool="gpu"}', value: 1}
          - {labels: '{alertname="KarpenterNodePoolKeepsLosingClaims", cluster="fine", nodepool="gpu"}', value: 1}
          - {labels: '{alertname="KarpenterMaxDeletionsReached", cluster="flood"}', value: 1}
  - name: Silence is an alert
    interval: 1m
    input_series: []
    promql_expr_test:
      - expr: count by (alertname) (ALERTS{alertstate="firing"})
        eval_time: 10m
        exp_samples:
          - {labels: '{alertname="KarpenterReconcileNoRecentPass"}', value: 1}
  - name: Launches, drains and repairs alert when trouble lasts, and not when it passes
    interval: 1m
    input_series:
      - {series: 'karpenter_reconcile_launches_failed{cluster="prod", nodepool="once"}', values: _x5 3 stale}
      - series: karpenter_reconcile_launches_failed{cluster="prod", nodepool="again"}
        values: 1 stale _x8 1 stale _x8 1 stale _x8 1 stale
      - {series: 'karpenter_reconcile_machine_leaving_seconds{cluster="prod", nodepool="slow"}', values: 0+60x40}
      - {series: 'karpenter_reconcile_machine_leaving_seconds{cluster="prod", nodepool="stuck"}', values: 1800+60x40}
      - series: karpenter_reconcile_nodeclaims_waiting{cluster="prod", nodepool="dark", step="repair", reason="TooManyUnhealthy"}
        values: _x30 5+0x10
      - series: karpenter_reconcile_nodeclaims_waiting{cluster="prod", nodepool="blip", step="repair", reason="TooManyUnhealthy"}
        values: _x38 5+0x2
      - series: karpenter_reconcile_nodeclaims_waiting{cluster="prod", nodepool="one", step="repair", reason="WithinTTL"}
        values: 1+0x40
    promql_expr_test:
      - expr: count by (alertname, nodepool) (ALERTS{alertstate="firing", cluster="prod"})
        eval_time: 40m
        exp_samples:
          - {labels: '{alertname="KarpenterLaunchesKeepFailing", nodepool="again"}', value: 1}
          - {labels: '{alertname="KarpenterMachineStuckLeaving", nodepool="stuck"}', value: 1}
          - {labels: '{alertname="KarpenterRepairCircuitBreakerTripped", nodepool="dark"}', value: 1}
  - name: A retirement has stalled only if it could go on and does not
    interval: 1m
    input_series:
      - series: karpenter_reconcile_nodeclaims_waiting{cluster="prod", nodepool="stalled", step="retirement", reason="MaxInFlight"}
        values: 4+0x150
      - series: karpenter_reconcile_nodeclaims_waiting{cluster="prod", nodepool="rolling", step="retirement", reason="MaxInFlight"}
        values: 4+0x150
      - {series: 'karpenter_reconcile_nodes_retired{cluster="prod", nodepool="rolling"}', values: _x60 1 stale}
      - series: karpenter_reconcile_nodeclaims_waiting{cluster="prod", nodepool="closed", step="retirement", reason="OutsideWindow"}
        values: 4+0x150
      - series: karpenter_reconcile_nodeclaims_waiting{cluster="prod", nodepool="paused", step="retirement", reason="Paused"}
        values: 4+0x150
      - series: karpenter_reconcile_nodeclaims_waiting{cluster="prod", nodepool="other", step="liveness", reason="WithinTTL"}
        values: 4+0x150
    promql_expr_test:
      - expr: count by (alertname, nodepool) (ALERTS{alertstate="firing", cluster="prod"})
        eval_time: 150m
        exp_samples:
          - {labels: '{alertname="KarpenterRetirementStalled", nodepool="stalled"}', value: 1}
  - name: A pause alerts after six hours
    interval: 1m
    input_series:
      - {series: 'karpenter_reconcile_paused{cluster="forgotten"}', values: 1+0x370}
      - {series: 'karpenter_reconcile_paused{cluster="recent"}', values: 0+0x69 1+0x300}
      - {series: 'karpenter_reconcile_paused{cluster="running"}', values: 0+0x370}
    promql_expr_test:
      - expr: count by (cluster) (ALERTS{alertstate="firing", alertname="KarpenterPausedForLong"})
        eval_time: 370m
        exp_samples:
          - {labels: '{cluster="forgotten"}', value: 1}
  - name: A stalled roll and a failed host alert at once, and a short pool after an hour
    interval: 1m
    input_series:
      - {series: 'karpenter_reconcile_roll_stalled{cluster="prod", nodepool="web"}', values: _x69 1}
      - {series: 'karpenter_reconcile_host_out_of_use{cluster="prod", host="server-7"}', values: _x69 1}
      - {series: 'karpenter_reconcile_nodepool_replicas{cluster="prod", nodepool="short"}', values: 5+0x70}
      - {series: 'karpenter_reconcile_nodepool_ready_nodes{cluster="prod", nodepool="short"}', values: 4+0x70}
      - {series: 'karpenter_reconcile_nodepool_replicas{cluster="prod", nodepool="grown"}', values: 5+0x70}
      - {series: 'karpenter_reconcile_nodepool_ready_nodes{cluster="prod", nodepool="grown"}', values: 4+0x30 5+0x39}
    promql_expr_test:
      - expr: count by (alertname, nodepool, host) (ALERTS{alertstate="firing", cluster="prod"})
        eval_time: 70m
        exp_samples:
          - {labels: '{alertname="KarpenterRollStalled", nodepool="web"}', value: 1}
          - {labels: '{alertname="KarpenterHostOutOfUse", host="server-7"}', value: 1}
          - {labels: '{alertname="KarpenterNodePoolBelowSize", nodepool="short"}', value: 1}
