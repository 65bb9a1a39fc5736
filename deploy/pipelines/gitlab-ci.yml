---
# Copy to .gitlab-ci.yml of the repository that holds karpenter-vars.yml. Set the CI/CD variables RECONCILER_IMAGE,
# K8S_AUTH_HOST, K8S_AUTH_SSL_CA_CERT (of type File), K8S_READ_ONLY_TOKEN and K8S_TOKEN (protected).
# For several clusters, set karpenter_clusters in that file, and add the variable ANSIBLE_INVENTORY and their tokens.
default:
  image: $RECONCILER_IMAGE
  artifacts:
    when: always
    # With several clusters, each writes its own pass-<cluster>.md.
    paths: ["pass*.md"]

check:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - >-
      K8S_AUTH_API_KEY="$K8S_READ_ONLY_TOKEN" ansible-playbook nodeops.karpenter.reconcile --check --diff
      -e karpenter_strict=true -e @karpenter-vars.yml -e report_fail_on_drift=true -e report_markdown_path=pass.md

apply:
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  resource_group: karpenter-nodes
  script:
    - >-
      K8S_AUTH_API_KEY="$K8S_TOKEN" ansible-playbook nodeops.karpenter.reconcile --diff
      -e karpenter_strict=true -e @karpenter-vars.yml -e report_markdown_path=pass.md
