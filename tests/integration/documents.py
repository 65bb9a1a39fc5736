"""The examples in our own documentation, so that tests run what users copy."""

import re

from ..sandbox.binaries import ROOT


def plugin_text(plugin, section):
    return re.search(rf'{section} = r"""(.*?)"""', (ROOT / f"plugins/{plugin}.py").read_text(), re.DOTALL)[1]


def code_blocks(page, heading):
    section = (ROOT / page).read_text().split(f"## {heading}\n")[1].split("\n## ")[0]
    return re.findall(r"```\w+\n(.*?)```", section, re.DOTALL)
