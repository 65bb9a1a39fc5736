"""The fleet as one HTML file that needs nothing else."""

from __future__ import annotations

import base64
import gzip
import hashlib
import json
from collections.abc import Sequence
from datetime import datetime
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.utils import htmlsafe_json_dumps
from markupsafe import Markup

from ..module_utils._common.prose import counted
from ..module_utils._kubernetes.objects import Object
from ..module_utils._report.fleet import charts, packing, phrases
from ..module_utils._report.wording import pause_lines
from ..module_utils._steps.retirement.rules import Rule

_FOLDER = Path(__file__).parent / "fleet_page"
_MOST_BYTES = 5_000_000


def render(fleet: Object, rules: Sequence[Rule]) -> str:
    """The fullest page that is small enough."""
    now = phrases.moment(fleet["time"])
    environment = Environment(
        loader=FileSystemLoader(_FOLDER),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    template = environment.get_template(
        "page.html.j2", globals={"phrases": phrases, "counted": counted, "in_force": charts.in_force}
    )
    variables = _overview(fleet, rules, now) | _inlined("style", "page.css") | _inlined("script", "page.js")
    for level, is_compressed in [
        (packing.LEVELS_OF_DETAIL[0], False),
        *((level, True) for level in packing.LEVELS_OF_DETAIL),
    ]:
        nodes = _embedded(packing.pack(fleet["nodes"], now, *level), is_compressed=is_compressed)
        page = template.render(variables, nodes=nodes, is_abridged=level != packing.LEVELS_OF_DETAIL[0])
        if len(page.encode()) < _MOST_BYTES:
            break
    return page


def _embedded(packed: Object, *, is_compressed: bool) -> Markup:
    if not is_compressed:
        return htmlsafe_json_dumps(packed, separators=(",", ":"))
    compressed = gzip.compress(json.dumps(packed, separators=(",", ":")).encode(), compresslevel=6, mtime=0)
    return htmlsafe_json_dumps(base64.b64encode(compressed).decode())


def _overview(fleet: Object, rules: Sequence[Rule], now: datetime) -> Object:
    return {
        "fleet": fleet,
        "now": now,
        "pauses": pause_lines(phrases.pauses(fleet)),
        "by_pool": charts.verdicts_by_pool(fleet["nodes"]),
        "by_age": charts.ages(fleet["nodes"], now),
        "days": charts.days(now),
        "windows": charts.windows(fleet, rules, now),
    }


def _inlined(name: str, file_name: str) -> Object:
    """The page's security policy admits our own style and script by their hashes, and nothing else."""
    source = (_FOLDER / file_name).read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(source.encode()).digest()).decode()
    return {name: Markup(source), f"{name}_hash": f"sha256-{digest}"}
