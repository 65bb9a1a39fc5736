---
report_results: "{{ lookup('nodeops.karpenter.results') }}"
report_is_one_of_many: "{{ karpenter_clusters | default('') | nodeops.karpenter.setting is not none }}"
report_pass:
  cluster: >-
    {{ report_cluster | nodeops.karpenter.setting(inventory_hostname if report_is_one_of_many
       else karpenter_context | default('') | nodeops.karpenter.setting('default')) }}
  check_mode: "{{ ansible_check_mode }}"
  started: "{{ karpenter_pass_started | default(0) }}"
report_summary: "{{ report_results | nodeops.karpenter.summary(**report_pass) }}"
report_artifact: "{{ report_results | nodeops.karpenter.summary(most_entries=20, **report_pass) }}"
report_wants_metrics: "{{ (report_metrics_path | nodeops.karpenter.setting or report_pushgateway_url | nodeops.karpenter.setting) is truthy }}"
report_wants_files: "{{ (report_json_path | nodeops.karpenter.setting or report_markdown_path | nodeops.karpenter.setting) is truthy }}"
