---
name: Test
"on":
  pull_request:
  push:
    branches: [main]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - name: Install promtool, for the alert rules
        run: sudo apt-get update && sudo apt-get install --yes --no-install-recommends prometheus
      - run: make test
