---
# A step that fails stops no later one, as long as the task that fails the play at the end has not been skipped.
- name: Read each pool's health for the metrics
  nodeops.karpenter.node_info:
    limit: 0
    fields: []
  module_defaults:
    group/nodeops.karpenter.in_roles: "{{ lookup('nodeops.karpenter.role_options', 'report') }}"
  register: report_pools_result
  ignore_errors: "{{ 'always' not in ansible_skip_tags }}"
  when: report_wants_metrics and not ansible_check_mode

- name: Say what the pass did
  ansible.builtin.debug:
    msg: "{{ report_summary | nodeops.karpenter.summary_lines }}"

- name: Keep the summary as the job's artifact
  ansible.builtin.set_stats:
    data:
      karpenter: "{{ {'clusters': {report_pass.cluster: report_artifact}} if report_is_one_of_many else report_artifact }}"
    aggregate: "{{ report_is_one_of_many }}"

- name: Write the reports
  nodeops.karpenter.write_report:
    summary: "{{ report_summary }}"
    json_path: "{{ report_json_path | nodeops.karpenter.setting(omit, 'path') }}"
    markdown_path: "{{ report_markdown_path | nodeops.karpenter.setting(omit, 'path') }}"
    metrics_path: "{{ report_metrics_path | nodeops.karpenter.setting(omit, 'path') }}"
    pushgateway_url: "{{ report_pushgateway_url | nodeops.karpenter.setting(omit) }}"
    path_per_cluster: "{{ report_is_one_of_many }}"
  when: report_wants_files or report_wants_metrics

- name: Fail a check run that found drift
  ansible.builtin.fail:
    msg: The cluster has drifted. A real pass would make the changes listed above.
  when: report_fail_on_drift | nodeops.karpenter.setting(false, 'flag') and ansible_check_mode and report_summary.changed
