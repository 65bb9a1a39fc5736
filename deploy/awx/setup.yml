---
# Reaches AWX through CONTROLLER_HOST and CONTROLLER_OAUTH_TOKEN, and stores the cluster credential that is in
# K8S_AUTH_HOST, K8S_AUTH_API_KEY and K8S_AUTH_SSL_CA_CERT. Give awx_project_url and awx_image with -e.
- name: Set up a scheduled reconciler in AWX
  hosts: localhost
  connection: local
  gather_facts: false
  vars:
    awx_name: Karpenter reconciler
    awx_organization: Default
    awx_project_branch: main
    awx_interval_minutes: 1
    awx_cluster_host: "{{ lookup('ansible.builtin.env', 'K8S_AUTH_HOST') }}"
    awx_cluster_token: "{{ lookup('ansible.builtin.env', 'K8S_AUTH_API_KEY') }}"
    awx_cluster_ca_file: "{{ lookup('ansible.builtin.env', 'K8S_AUTH_SSL_CA_CERT') }}"
  tasks:
    - name: Check the input
      ansible.builtin.assert:
        that:
          - awx_project_url | default('') | length > 0
          - awx_image | default('') | length > 0
          - awx_cluster_host | length > 0
          - awx_cluster_token | length > 0
          - awx_cluster_ca_file is file
          - awx_interval_minutes | int > 0
        fail_msg: >-
          Set -e awx_project_url and -e awx_image, and export K8S_AUTH_HOST, K8S_AUTH_API_KEY and
          K8S_AUTH_SSL_CA_CERT (an absolute path). awx_interval_minutes must be 1 or more.
        quiet: true

    - name: Register the execution environment
      awx.awx.execution_environment:
        name: "{{ awx_name }}"
        organization: "{{ awx_organization }}"
        image: "{{ awx_image }}"

    - name: Create the project
      awx.awx.project:
        name: "{{ awx_name }}"
        organization: "{{ awx_organization }}"
        scm_type: git
        scm_url: "{{ awx_project_url }}"
        scm_branch: "{{ awx_project_branch }}"
        credential: "{{ awx_project_credential | default(omit) }}"
        wait: true

    - name: Store the cluster's credential
      awx.awx.credential:
        name: "{{ awx_name }}"
        organization: "{{ awx_organization }}"
        credential_type: OpenShift or Kubernetes API Bearer Token
        inputs:
          host: "{{ awx_cluster_host }}"
          bearer_token: "{{ awx_cluster_token }}"
          verify_ssl: true
          ssl_ca_cert: "{{ lookup('ansible.builtin.file', awx_cluster_ca_file) }}"

    - name: Create the inventory
      awx.awx.inventory:
        name: "{{ awx_name }}"
        organization: "{{ awx_organization }}"

    - name: Put localhost in it
      awx.awx.host:
        name: localhost
        inventory: "{{ awx_name }}"

    - name: Create the job template and its survey
      awx.awx.job_template:
        name: "{{ awx_name }}"
        organization: "{{ awx_organization }}"
        project: "{{ awx_name }}"
        playbook: reconcile.yml
        inventory: "{{ awx_name }}"
        credentials: ["{{ awx_name }}"]
        execution_environment: "{{ awx_name }}"
        timeout: 600
        allow_simultaneous: false
        ask_job_type_on_launch: true
        ask_diff_mode_on_launch: true
        ask_tags_on_launch: true
        survey_enabled: true
        survey_spec: "{{ lookup('ansible.builtin.file', 'survey.json') | from_json }}"

    - name: Schedule it
      awx.awx.schedule:
        name: "{{ awx_name }}"
        organization: "{{ awx_organization }}"
        unified_job_template: "{{ awx_name }}"
        rrule: DTSTART:20260101T000000Z RRULE:FREQ=MINUTELY;INTERVAL={{ awx_interval_minutes | int }}
        # The schedule's answers to the survey.
        extra_data: "{{ awx_schedule_answers | default({}) }}"
        enabled: true
