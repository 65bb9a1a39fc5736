"""The sandbox's own etcd, for the fields that the API server lets nobody write."""

import json
from base64 import b64decode, b64encode

import urllib3


class Etcd:
    def __init__(self, url):
        self._url = url
        self._http = urllib3.PoolManager(maxsize=16, retries=False, timeout=120)

    def close(self):
        self._http.clear()

    def set_metadata(self, path, **fields):
        """Rewrite a custom resource, which is stored as JSON. Returns its new resourceVersion."""
        key = _encoded(f"/registry/{path}")
        while True:
            found = self._call("range", {"key": key}).get("kvs")
            if not found:
                raise RuntimeError(f"etcd holds no {path}.")
            obj = json.loads(b64decode(found[0]["value"]))
            obj["metadata"].update(fields)
            # A controller may write in between, and its write must not be lost.
            unchanged = {"key": key, "target": "MOD", "result": "EQUAL", "mod_revision": found[0]["mod_revision"]}
            put = {"request_put": {"key": key, "value": _encoded(json.dumps(obj))}}
            reply = self._call("txn", {"compare": [unchanged], "success": [put]})
            if reply.get("succeeded"):
                return reply["header"]["revision"]

    def put(self, objects):
        """Store up to 128 objects by their paths. The API server reads JSON for any kind."""
        puts = [
            {"request_put": {"key": _encoded(f"/registry/{path}"), "value": _encoded(json.dumps(obj))}}
            for path, obj in objects.items()
        ]
        self._call("txn", {"success": puts})

    def _call(self, verb, body):
        response = self._http.request("POST", f"{self._url}/v3/kv/{verb}", body=json.dumps(body))
        if response.status != 200:
            raise RuntimeError(f"etcd {verb}: {response.status} {response.data.decode()}")
        return json.loads(response.data)


def _encoded(text):
    return b64encode(text.encode()).decode()
