---
- name: Write the reports
  nodeops.karpenter.report_pass:
  register: report_result

- name: Say what the pass did
  ansible.builtin.debug:
    msg: "{{ report_result.lines }}"
