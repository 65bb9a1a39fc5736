"""How each action reads in a sentence."""

from __future__ import annotations

_PHRASES = {
    "registered": ("registered {}", "would register {}"),
    "rejected": ("rejected {}", "would reject {}"),
    "initialized": ("initialized {}", "would initialize {}"),
    "marked_waiting": ("marked {} as waiting", "would mark {} as waiting"),
    "refreshed": ("refreshed {}", "would refresh {}"),
    "marked_healthy": ("marked {} healthy", "would mark {} healthy"),
    "marked_unhealthy": ("marked {} unhealthy", "would mark {} unhealthy"),
    "deleted": ("deleted {}", "would delete {}"),
    "relabelled": ("relabelled {} as on-demand", "would relabel {} as on-demand"),
    "mirrored": ("set NodeReady on {}", "would set NodeReady on {}"),
    "rolled_up": ("recomputed Ready on {}", "would recompute Ready on {}"),
    "tainted": ("tainted {}", "would taint {}"),
    "confirmed": ("confirmed the taint on {}", "would confirm the taint on {}"),
    "rolled_back": ("took the taint back from {}", "would take the taint back from {}"),
    "released": ("released {}", "would release {}"),
    "tidied": ("tidied {}", "would tidy {}"),
    "partly_written": ("partly wrote {}", "would partly write {}"),
}


def label(action: str, *, check_mode: bool) -> str:
    return "would be " * check_mode + action.replace("_", " ")


def phrase(action: str, what: str, *, check_mode: bool) -> str:
    return _PHRASES[action][check_mode].format(what)
