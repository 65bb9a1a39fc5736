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

# The project's package registry keeps each plan, under the commit that it was made for.
variables:
  PROJECT_API: $CI_API_V4_URL/projects/$CI_PROJECT_ID

check:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  script:
    - >-
      K8S_AUTH_API_KEY="$K8S_READ_ONLY_TOKEN" ansible-playbook nodeops.karpenter.reconcile --check --diff
      -e @karpenter-vars.yml -e report_plan_path=plans/plan.json -e report_markdown_path=pass.md
    - tar -cf plans.tar plans
    - >-
      curl -fsS -H "JOB-TOKEN: $CI_JOB_TOKEN" --upload-file plans.tar
      "$PROJECT_API/packages/generic/karpenter-plan/${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-$CI_COMMIT_SHA}/plans.tar"

apply:
  rules:
    - if: $CI_COMMIT_BRANCH == $CI_DEFAULT_BRANCH
  resource_group: karpenter-nodes
  timeout: 12h
  script:
    - >-
      reviewed=$(curl -fsS -H "JOB-TOKEN: $CI_JOB_TOKEN" "$PROJECT_API/repository/commits/$CI_COMMIT_SHA/merge_requests"
      | python3 -c 'import json, sys; print(next(one["sha"] for one in json.load(sys.stdin) if one["state"] == "merged"))')
    - >-
      curl -fsSL -H "JOB-TOKEN: $CI_JOB_TOKEN" "$PROJECT_API/packages/generic/karpenter-plan/$reviewed/plans.tar" -o plans.tar
    - tar -xf plans.tar plans
    - export K8S_AUTH_API_KEY="$K8S_TOKEN"
    - set -- -e @karpenter-vars.yml -e karpenter_approved_plan=plans/plan.json
    - ansible-playbook nodeops.karpenter.reconcile --diff --skip-tags retirement "$@" -e report_markdown_path=pass.md
    - ansible-playbook nodeops.karpenter.roll "$@"
