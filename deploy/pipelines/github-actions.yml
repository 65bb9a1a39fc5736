---
# Copy to .github/workflows/ of the repository that holds karpenter-vars.yml.
# For several clusters, set karpenter_clusters in that file, and add ANSIBLE_INVENTORY and their tokens to env.
name: Karpenter nodes
"on":
  pull_request:
    branches: [main]
    types: [opened, synchronize, reopened, closed]
permissions:
  actions: read
  contents: read
env:
  K8S_AUTH_HOST: ${{ vars.K8S_HOST }}
  PLAN: plan-${{ github.event.pull_request.head.sha }}
jobs:
  check:
    if: github.event.action != 'closed'
    runs-on: ubuntu-latest
    container: {image: "${{ vars.RECONCILER_IMAGE }}", options: --user root}
    steps:
      - uses: actions/checkout@v4
      - run: >-
          K8S_AUTH_SSL_CA_CERT="$PWD/cluster-ca.crt" ansible-playbook nodeops.karpenter.reconcile --check --diff
          -e @karpenter-vars.yml -e report_plan_path=plans/plan.json -e report_markdown_path="$RUNNER_TEMP/pass.md"
        env:
          K8S_AUTH_API_KEY: ${{ secrets.K8S_READ_ONLY_TOKEN }}
      - uses: actions/upload-artifact@v4
        with: {name: "${{ env.PLAN }}", path: plans, retention-days: 7, overwrite: true}
      - name: Show each cluster's report
        if: always()
        run: |
          for report in "$RUNNER_TEMP"/pass*.md; do
            if [ -f "$report" ]; then cat "$report"; echo; fi
          done >> "$GITHUB_STEP_SUMMARY"
  apply:
    if: github.event.pull_request.merged
    runs-on: ubuntu-latest
    container: {image: "${{ vars.RECONCILER_IMAGE }}", options: --user root}
    environment: production
    concurrency: karpenter-nodes
    steps:
      - uses: actions/checkout@v4
      - name: Find the run that made the plan
        id: planned
        uses: actions/github-script@v7
        with:
          script: |
            const {data} = await github.rest.actions.listArtifactsForRepo({...context.repo, name: process.env.PLAN});
            const plan = data.artifacts.find(one => one.workflow_run.head_sha === context.payload.pull_request.head.sha);
            if (!plan) throw new Error("The pull request's last commit has no plan.");
            return plan.workflow_run.id;
      - uses: actions/download-artifact@v4
        with: {name: "${{ env.PLAN }}", path: plans, run-id: "${{ steps.planned.outputs.result }}", github-token: "${{ github.token }}"}
      - run: |
          export K8S_AUTH_SSL_CA_CERT="$PWD/cluster-ca.crt"
          set -- -e @karpenter-vars.yml -e karpenter_approved_plan=plans/plan.json
          ansible-playbook nodeops.karpenter.reconcile --diff --skip-tags retirement "$@" -e report_markdown_path="$RUNNER_TEMP/pass.md"
          ansible-playbook nodeops.karpenter.roll "$@"
        env:
          K8S_AUTH_API_KEY: ${{ secrets.K8S_TOKEN }}
      - name: Show each cluster's report
        if: always()
        run: |
          for report in "$RUNNER_TEMP"/pass*.md; do
            if [ -f "$report" ]; then cat "$report"; echo; fi
          done >> "$GITHUB_STEP_SUMMARY"
