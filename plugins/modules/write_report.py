#!/usr/bin/python
# Copyright (c) the nodeops.karpenter authors
# GNU General Public License v3.0+ (see LICENSE or https://www.gnu.org/licenses/gpl-3.0.txt)
# SPDX-License-Identifier: GPL-3.0-or-later

from __future__ import annotations

DOCUMENTATION = r"""
module: write_report
short_description: Write the summary of a pass as JSON, Markdown or Prometheus metrics
description:
  - The C(nodeops.karpenter.report) role calls this module. It never reports a change, so an idle pass stays idle.
  - Every output is tried, and the task fails at the end if one could not be written.
requirements:
  - Python 3.10 or later
  - The Python library C(prometheus-client), for metrics
options:
  summary:
    description: What P(nodeops.karpenter.summary#filter) returns.
    type: dict
    required: true
  json_path:
    description: The file to write the summary to as JSON.
    type: path
  markdown_path:
    description: The file to write the summary to as Markdown.
    type: path
  metrics_path:
    description: The file to replace, atomically, with metrics for the node exporter's textfile collector.
    type: path
  pushgateway_url:
    description: The Pushgateway to send metrics to. A user name and password in the URL are sent as basic
      authentication.
    type: str
  path_per_cluster:
    description: Put the cluster's name into each file name, so that C(pass.json) becomes C(pass-prod.json).
    type: bool
    default: false
attributes:
  check_mode:
    description: Writes JSON and Markdown in check mode too, since they are its report, and no metrics.
    support: full
  diff_mode:
    description: Reports no change, so there is no diff.
    support: N/A
version_added: 1.0.0
author: The nodeops.karpenter authors (!UNKNOWN)
"""

EXAMPLES = r"""
- name: Enforce the TTL
  nodeops.karpenter.liveness:
  register: liveness

- name: Write a report of it
  nodeops.karpenter.write_report:
    summary: "{{ {'liveness': liveness} | nodeops.karpenter.summary(cluster='prod') }}"
    markdown_path: /tmp/pass.md
"""

RETURN = r"""
written:
  description: The files that were written, and C(pushgateway) if metrics were pushed.
  returned: always
  type: list
  elements: str
"""

from ..module_utils._ansible import write_report
from ..module_utils._ansible.module import run_task


def main() -> None:
    run_task(
        write_report.write,
        {
            "summary": {"type": "dict", "required": True},
            "json_path": {"type": "path"},
            "markdown_path": {"type": "path"},
            "metrics_path": {"type": "path"},
            "pushgateway_url": {"type": "str", "no_log": True},
            "path_per_cluster": {"type": "bool", "default": False},
        },
    )


if __name__ == "__main__":
    main()
