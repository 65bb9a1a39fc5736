"""Makes docs/images/status.png again: python -m tests.status.picture"""

import sys

from ..sandbox import builders, environment
from ..sandbox.binaries import ROOT
from .browser import CHROMIUM, MISSING, chromium


def main():
    if CHROMIUM is None:
        sys.exit(MISSING)
    environment.link_collection()
    sys.path.insert(0, str(environment.COLLECTIONS))
    from ..unit.world import NOW
    from . import fleets

    builders.now = lambda: NOW
    fleet = fleets.read(*fleets.showcase(), retirement_rules=fleets.RULES)
    with chromium() as browser:
        page = browser.new_page(viewport={"width": 1200, "height": 800})
        page.set_content(fleets.page_of(fleet, fleets.RULES))
        last = page.locator("#windows").bounding_box()
        top = {"x": 0, "y": 0, "width": 1200, "height": last["y"] + last["height"] + 15}
        page.screenshot(path=ROOT / "docs/images/status.png", clip=top, full_page=True)


if __name__ == "__main__":
    main()
