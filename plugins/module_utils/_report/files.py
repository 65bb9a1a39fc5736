"""Where a cluster's files go, when several clusters report at once."""

from __future__ import annotations

from pathlib import Path
from urllib.parse import quote


def own_path(given: str, cluster: str) -> Path:
    """pass.json becomes pass-prod.json."""
    path = Path(given)
    return path.parent / f"{path.stem}-{quote(cluster, safe='')}{path.suffix}"
