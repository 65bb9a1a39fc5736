---
# The workflow's first job, a check run. AWX gives its artifacts to the later jobs as variables.
- name: Preview the pass, and save its plan
  ansible.builtin.import_playbook: nodeops.karpenter.reconcile
  vars:
    awx_plan_folder: &folder "{{ lookup('ansible.builtin.env', 'TMPDIR', default='/tmp') }}/plan-{{ awx_job_id }}"
    report_plan_path: "{{ awx_plan_folder }}/plan.json"

- name: Pass the plan on
  hosts: localhost
  gather_facts: false
  vars:
    awx_plan_folder: *folder
  tasks:
    # In base64, no text from the cluster can be taken for a template. Each cluster has a file of its own.
    - name: Keep each plan as an artifact
      ansible.builtin.set_stats:
        data:
          awx_plans: "{{ [{'name': item | basename, 'content': lookup('ansible.builtin.file', item) | b64encode}] }}"
      loop: "{{ query('ansible.builtin.fileglob', awx_plan_folder ~ '/plan*.json') }}"
