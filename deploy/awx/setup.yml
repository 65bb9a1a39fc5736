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
    # The schedule finds its job template by name among projects too, so the project needs a name of its own.
    awx_project_name: "{{ awx_name }} playbooks"
    awx_project_branch: main
    awx_interval_minutes: 1
    awx_cluster_host: "{{ lookup('ansible.builtin.env', 'K8S_AUTH_HOST') }}"
    awx_cluster_token: "{{ lookup('ansible.builtin.env', 'K8S_AUTH_API_KEY') }}"
    awx_cluster_ca_file: "{{ lookup('ansible.builtin.env', 'K8S_AUTH_SSL_CA_CERT') }}"
    # No question has a default, because AWX would send it as an extra variable, which overrides the inventory.
    # Their least length of 1 makes AWX drop the empty default that its editor saves, and refuse an empty answer.
    awx_survey: "{{ lookup('ansible.builtin.file', 'survey.json') | from_json }}"
    awx_unasked: "{{ awx_schedule_answers | default({}) | reject('in', awx_survey.spec | map(attribute='variable') | list) | list }}"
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

    - name: Check the schedule's answers
      ansible.builtin.assert:
        that:
          - awx_schedule_answers | default({}) is mapping
          - awx_unasked | length == 0
        fail_msg: >-
          awx_schedule_answers must be a mapping of the survey's variables. Set any other in the inventory.
          {{ 'The survey does not ask for ' ~ awx_unasked | join(', ') ~ '.' if awx_schedule_answers | default({}) is mapping else '' }}
        quiet: true

    - name: Turn the answers into text, which is all that the survey accepts
      ansible.builtin.set_fact:
        awx_answers_as_text: >-
          {{ awx_answers_as_text | default({}) | combine({item.key: item.value if item.value is string else item.value | to_json}) }}
      loop: "{{ awx_schedule_answers | default({}) | dict2items }}"
      when: item.value is not none and item.value | string | trim | length > 0

    - name: Register the execution environment
      awx.awx.execution_environment:
        name: "{{ awx_name }}"
        organization: "{{ awx_organization }}"
        image: "{{ awx_image }}"

    - name: Create the project, and fetch its playbooks
      awx.awx.project:
        name: "{{ awx_project_name }}"
        organization: "{{ awx_organization }}"
        scm_type: git
        scm_url: "{{ awx_project_url }}"
        scm_branch: "{{ awx_project_branch }}"
        credential: "{{ awx_project_credential | default(omit) }}"
        update_project: true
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

    - name: Create the job templates
      module_defaults:
        awx.awx.job_template:
          organization: "{{ awx_organization }}"
          project: "{{ awx_project_name }}"
          inventory: "{{ awx_name }}"
          credentials: ["{{ awx_name }}"]
          execution_environment: "{{ awx_name }}"
          timeout: 600
      block:
        - name: Create the template that reconciles
          awx.awx.job_template:
            name: "{{ awx_name }}"
            playbook: reconcile.yml
            allow_simultaneous: false
            ask_job_type_on_launch: true
            ask_diff_mode_on_launch: true
            ask_tags_on_launch: true
            survey_enabled: true
            survey_spec: "{{ awx_survey }}"

        - name: Create the template that shows the status
          awx.awx.job_template:
            name: "{{ awx_name }}: status"
            playbook: status.yml
            allow_simultaneous: true
            survey_enabled: true
            survey_spec: "{{ lookup('ansible.builtin.file', 'status-survey.json') | from_json }}"

        # With no survey and no prompt, AWX starts each of these at the first click.
        - name: Create the templates that pause and resume
          awx.awx.job_template:
            name: "{{ awx_name }}: {{ item }}"
            playbook: "{{ item }}.yml"
          loop: [pause, resume]

        # The next three can take hours, and each stops by itself when nothing moves.
        - name: Create the template that rolls pools
          awx.awx.job_template:
            name: "{{ awx_name }}: roll"
            playbook: roll.yml
            timeout: 0
            ask_job_type_on_launch: true
            survey_enabled: true
            survey_spec: "{{ lookup('ansible.builtin.file', 'roll-survey.json') | from_json }}"

        - name: Create the template that patches nodes
          awx.awx.job_template:
            name: "{{ awx_name }}: maintenance"
            playbook: maintenance.yml
            timeout: 0
            ask_job_type_on_launch: true
            ask_inventory_on_launch: true
            ask_credential_on_launch: true
            ask_limit_on_launch: true

        - name: Create the template that applies a plan
          awx.awx.job_template:
            name: "{{ awx_name }}: apply"
            playbook: apply.yml
            timeout: 0
            skip_tags: retirement

        - name: Create the template that makes a plan
          awx.awx.job_template:
            name: "{{ awx_name }}: plan"
            playbook: plan.yml
            job_type: check

    - name: Create the workflow of plan, approval and apply
      awx.awx.workflow_job_template:
        name: "{{ awx_name }}: plan and apply"
        organization: "{{ awx_organization }}"
        ask_variables_on_launch: true
        workflow_nodes:
          - identifier: plan
            unified_job_template: {type: job_template, name: "{{ awx_name }}: plan", organization: {name: "{{ awx_organization }}"}}
            related:
              success_nodes: [{identifier: approval}]
          - identifier: approval
            unified_job_template: {type: workflow_approval, name: Approve the plan, timeout: 604800}
            related:
              success_nodes: [{identifier: apply}]
          - identifier: apply
            unified_job_template: {type: job_template, name: "{{ awx_name }}: apply", organization: {name: "{{ awx_organization }}"}}

    # A schedule that someone has switched off stays off. It keeps its answers unless new ones are given.
    - name: Schedule the reconciler
      awx.awx.schedule:
        name: "{{ awx_name }}"
        organization: "{{ awx_organization }}"
        unified_job_template: "{{ awx_name }}"
        rrule: DTSTART:20260101T000000Z RRULE:FREQ=MINUTELY;INTERVAL={{ awx_interval_minutes | int }}
        extra_data: "{{ awx_answers_as_text | default({}) if awx_schedule_answers is defined else omit }}"
