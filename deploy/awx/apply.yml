---
# The workflow's last job. Its template skips the tag retirement, since the roll below does that step.
- name: Unpack the approved plan
  hosts: localhost
  connection: local
  gather_facts: false
  vars: &plan
    awx_plan_folder: "{{ lookup('ansible.builtin.env', 'TMPDIR', default='/tmp') }}/plan-{{ awx_job_id }}"
    karpenter_approved_plan: "{{ awx_plan_folder }}/plan.json"
  tasks:
    - name: Make a folder for it
      ansible.builtin.file:
        path: "{{ awx_plan_folder }}"
        state: directory
        mode: "0700"
      vars: &local_python
        ansible_python_interpreter: "{{ ansible_playbook_python }}"

    - name: Write each plan to a file
      ansible.builtin.copy:
        content: "{{ item.content | b64decode }}"
        dest: "{{ awx_plan_folder }}/{{ item.name | basename }}"
        mode: "0600"
      vars: *local_python
      loop: "{{ awx_plans | default(undef(hint='There is no plan. Launch the workflow, and not this template.')) }}"
      loop_control:
        label: "{{ item.name }}"

- name: Run a pass within the plan
  ansible.builtin.import_playbook: nodeops.karpenter.reconcile
  vars: *plan

- name: Finish the roll within the plan
  ansible.builtin.import_playbook: nodeops.karpenter.roll
  vars: *plan
