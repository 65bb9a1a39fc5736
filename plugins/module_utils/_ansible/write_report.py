"""Writing a summary wherever the operator asked for it."""

from __future__ import annotations

import json
import time
from collections.abc import Callable
from http.client import HTTPException
from pathlib import Path

from .._common.errors import Failure, InvalidOption
from .._kubernetes.objects import Object
from .._report import markdown, metrics
from .._report.files import own_path
from .libraries import missing_library

_SUMMARY_KEYS = {"cluster", "check_mode", "failed", "duration", "counts", "steps", "pool_health"}


def write(params: Object, check_mode: bool) -> Object:
    summary = params["summary"]
    if not summary.keys() >= _SUMMARY_KEYS:
        raise InvalidOption("summary", "it must come from the nodeops.karpenter.summary filter.")
    outputs: dict[str, Callable[[Object, str], str]] = {"json_path": _json, "markdown_path": _markdown}
    # Metrics say what happened. In a check run, or with no step, nothing did, and it must not count as a success.
    if summary["steps"] and not (check_mode or summary["check_mode"]):
        outputs.update(metrics_path=_textfile, pushgateway_url=_push)

    written, problems = [], []
    for option, output in outputs.items():
        if params[option]:
            try:
                written.append(output(params, params[option]))
            except ImportError:
                problems.append(missing_library("prometheus_client"))
            except Failure as failure:
                problems.append(str(failure))
            except OSError as error:
                problems.append(f"Cannot write {option}: {error}. Check that it is there and accepts writes.")
    message = " ".join(problems) or f"Wrote {', '.join(written) or 'nothing'}."
    return {"changed": False, "failed": bool(problems), "msg": message, "written": written}


def _path(params: Object, given: str) -> Path:
    path = own_path(given, params["summary"]["cluster"]) if params["path_per_cluster"] else Path(given)
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _json(params: Object, given: str) -> str:
    path = _path(params, given)
    path.write_text(json.dumps(params["summary"], indent=2) + "\n", encoding="utf-8")
    return str(path)


def _markdown(params: Object, given: str) -> str:
    path = _path(params, given)
    path.write_text(markdown.render(params["summary"]), encoding="utf-8")
    return str(path)


def _textfile(params: Object, given: str) -> str:
    path = _path(params, given)
    metrics.write_textfile(path, params["summary"], time.time())
    return str(path)


def _push(params: Object, url: str) -> str:
    try:
        metrics.push(url, params["summary"], time.time())
    except (ValueError, HTTPException):
        # These errors quote parts of the URL, which may hold a password.
        raise InvalidOption(
            "pushgateway_url", "it must be a Pushgateway's URL, such as http://pushgateway:9091."
        ) from None
    return "pushgateway"
