"""The part of a BMC's Redfish service that switches its one server on and off."""

import base64
import json
import ssl
from contextlib import contextmanager

import trustme

from .proxy import Reply, serving

SYSTEM = "/redfish/v1/Systems/1"
RESET = f"{SYSTEM}/Actions/ComputerSystem.Reset"


@contextmanager
def running_bmc(login, is_on, switch):
    """Yields its address. `switch` is called with "on" or "off"."""

    def handle(call):
        if call.method == "POST":
            if call.headers.get("Authorization") != f"Basic {base64.b64encode(login.encode()).decode()}":
                return Reply(401, b"{}")
            switch({"On": "on", "ForceOff": "off"}[call.json()["ResetType"]])
            return Reply(204, b"")
        reset = {"target": RESET, "ResetType@Redfish.AllowableValues": ["On", "ForceOff"]}
        pages = {
            "/redfish/v1": {"Systems": {"@odata.id": "/redfish/v1/Systems"}},
            "/redfish/v1/Systems": {"Members": [{"@odata.id": SYSTEM}]},
            SYSTEM: {"PowerState": "On" if is_on() else "Off", "Actions": {"#ComputerSystem.Reset": reset}},
        }
        return Reply(200, json.dumps(pages[call.path.rstrip("/")]).encode())

    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    with serving(handle, tls) as server:
        yield server.url.removeprefix("https://")
