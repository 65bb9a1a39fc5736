---
# Copy to .github/workflows/ of the repository that holds karpenter-vars.yml.
# For several clusters, set karpenter_clusters in that file, and add ANSIBLE_INVENTORY and their tokens to env.
name: Karpenter nodes
"on":
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
env:
  K8S_AUTH_HOST: ${{ vars.K8S_HOST }}
jobs:
  check:
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    container: {image: "${{ vars.RECONCILER_IMAGE }}", options: --user root}
    steps:
      - uses: actions/checkout@v4
      - run: >-
          K8S_AUTH_SSL_CA_CERT="$PWD/cluster-ca.crt" ansible-playbook nodeops.karpenter.reconcile --check --diff
          -e karpenter_strict=true -e @karpenter-vars.yml
          -e report_fail_on_drift=true -e report_markdown_path="$RUNNER_TEMP/pass.md"
        env:
          K8S_AUTH_API_KEY: ${{ secrets.K8S_READ_ONLY_TOKEN }}
      - name: Show each cluster's report
        if: always()
        run: |
          for report in "$RUNNER_TEMP"/pass*.md; do
            if [ -f "$report" ]; then cat "$report"; echo; fi
          done >> "$GITHUB_STEP_SUMMARY"
  apply:
    if: github.event_name == 'push'
    runs-on: ubuntu-latest
    container: {image: "${{ vars.RECONCILER_IMAGE }}", options: --user root}
    environment: production
    concurrency: karpenter-nodes
    steps:
      - uses: actions/checkout@v4
      - run: >-
          K8S_AUTH_SSL_CA_CERT="$PWD/cluster-ca.crt" ansible-playbook nodeops.karpenter.reconcile --diff
          -e karpenter_strict=true -e @karpenter-vars.yml -e report_markdown_path="$RUNNER_TEMP/pass.md"
        env:
          K8S_AUTH_API_KEY: ${{ secrets.K8S_TOKEN }}
      - name: Show each cluster's report
        if: always()
        run: |
          for report in "$RUNNER_TEMP"/pass*.md; do
            if [ -f "$report" ]; then cat "$report"; echo; fi
          done >> "$GITHUB_STEP_SUMMARY"
