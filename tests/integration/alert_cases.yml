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
