"""A stand-in for the part of AWX 24.6.1's API that deploy/awx/setup.yml uses. Its rules follow AWX's source."""

import json
import re
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qsl, urlsplit

TOKEN = "t0ken-of-the-awx-admin"
# Each endpoint's type, and the fields that together must be unique in it.
ENDPOINTS = {
    "organizations": ("organization", ["name"]),
    "credential_types": ("credential_type", ["name"]),
    "execution_environments": ("execution_environment", ["name"]),
    "credentials": ("credential", ["name", "organization", "credential_type"]),
    "projects": ("project", ["name", "organization"]),
    "project_updates": ("project_update", ["id"]),
    "inventories": ("inventory", ["name", "organization"]),
    "hosts": ("host", ["name", "inventory"]),
    "job_templates": ("job_template", ["name", "organization"]),
    "workflow_job_templates": ("workflow_job_template", ["name", "organization"]),
    "workflow_job_template_nodes": ("workflow_job_template_node", ["identifier", "workflow_job_template"]),
    "workflow_approval_templates": ("workflow_approval_template", ["id"]),
    "schedules": ("schedule", ["name", "unified_job_template"]),
}
DEFAULTS = {
    "projects": {"scm_revision": "", "playbook_files": []},
    "job_templates": {"survey_enabled": False, "survey_spec": {}, "credentials": []},
    "workflow_job_template_nodes": {"success_nodes": [], "unified_job_template": None},
    "schedules": {"enabled": True, "extra_data": {}},
}
SECRET_INPUTS = ("bearer_token", "ssl_ca_cert")
PLAYBOOK_LINE = re.compile(r"^[\s-]*(hosts|(ansible\.builtin\.)?import_playbook):", re.MULTILINE)


class Refused(Exception):
    """AWX answers 400."""


class Awx:
    def __init__(self, repository):
        """Every project fetches the folder `repository`."""
        self.url = None
        self.repository = repository
        self.objects = []
        self.create("organizations", {"name": "Default"})
        self.create("credential_types", {"name": "OpenShift or Kubernetes API Bearer Token"})

    def find(self, endpoint, **wanted):
        # A project is a unified job template too, since it can be scheduled.
        endpoints = ("projects", "job_templates") if endpoint == "unified_job_templates" else (endpoint,)
        return [
            obj
            for obj in self.objects
            if obj["endpoint"] in endpoints and all(str(self._field(obj, key)) == str(wanted[key]) for key in wanted)
        ]

    def one(self, endpoint, **wanted):
        (found,) = self.find(endpoint, **wanted)
        return found

    def create(self, endpoint, fields):
        number = len(self.objects) + 1
        identity = {"id": number, "endpoint": endpoint, "type": ENDPOINTS[endpoint][0]}
        obj = DEFAULTS.get(endpoint, {}) | fields | identity | {"url": f"/api/v2/{endpoint}/{number}/"}
        self._validate(obj)
        self.objects.append(obj)
        return obj

    def extra_vars(self, template, answers=None):
        """The extra variables of a job that is launched with these answers, or by a schedule that has them."""
        answers = answers or {}
        _check_answers(template, answers)
        defaults = {
            question["variable"]: question["default"]
            for question in _questions(template)
            if question.get("default") is not None and _accepts(question, question["default"])
        }
        return defaults | answers

    def answer(self, method, path, query, body):
        endpoint, *rest = path.removeprefix("/api/v2/").strip("/").split("/")
        if not rest and method == "GET":
            return 200, _page(self.find(endpoint, **query))
        if not rest:
            return 201, self._saved(self.create(endpoint, body), fetch=endpoint == "projects")
        obj = self.one(endpoint, id=rest[0])
        match method, rest[1:]:
            case "GET", []:
                return 200, _shown(obj)
            case "PATCH", []:
                self._validate(obj | body)
                has_moved = any(body.get(key, obj.get(key)) != obj.get(key) for key in ("scm_url", "scm_branch"))
                obj.update(body)
                return 200, self._saved(obj, fetch=has_moved)
            case "POST", ["update"]:
                return 202, _shown(self._fetch(obj))
            case "GET", ["survey_spec"]:
                return 200, obj["survey_spec"]
            case "POST", ["survey_spec"]:
                _check_survey(body)
                obj["survey_spec"] = body
                return 200, None
            case "GET", ["credentials" | "success_nodes" as relation]:
                return 200, _page([self.objects[number - 1] for number in obj[relation]])
            case "POST", ["credentials" | "success_nodes" as relation]:
                obj[relation] = [*obj[relation], body["id"]]
                return 204, None
            case "POST", ["create_approval_template"]:
                approval = self.create("workflow_approval_templates", body)
                obj["unified_job_template"] = approval["id"]
                return 201, _shown(approval)
        return 404, {"detail": "Not found."}

    def _field(self, obj, key):
        if key == "organization__name":
            return self.one("organizations", id=obj["organization"])["name"]
        return obj.get(key)

    def _saved(self, obj, fetch):
        if fetch:
            return _shown(obj) | {"summary_fields": {"current_update": {"id": self._fetch(obj)["id"]}}}
        return _shown(obj)

    def _fetch(self, project):
        playbooks = sorted(
            path.name for path in self.repository.glob("*.yml") if PLAYBOOK_LINE.search(path.read_text())
        )
        project.update(playbook_files=playbooks, scm_revision="+".join(playbooks))
        done = {"status": "successful", "failed": False, "started": "then", "finished": "now", "elapsed": 1}
        return self.create("project_updates", done | {"scm_revision": project["scm_revision"]})

    def _validate(self, obj):
        unique = {key: obj.get(key) for key in ENDPOINTS[obj["endpoint"]][1]}
        if any(other["id"] != obj["id"] for other in self.find(obj["endpoint"], **unique)):
            raise Refused(f"A {obj['type']} with {unique} already exists.")
        if obj["type"] == "credential" and not {"host", "bearer_token"} <= obj["inputs"].keys():
            raise Refused("The credential lacks a required input.")
        if (
            obj["type"] == "job_template"
            and obj["playbook"] not in self.one("projects", id=obj["project"])["playbook_files"]
        ):
            raise Refused("Playbook not found for project.")
        if obj["type"] == "schedule":
            if not re.fullmatch(r"DTSTART:\d+T\d+Z RRULE:FREQ=(?!SECONDLY)\w+;INTERVAL=\d+", obj["rrule"]):
                raise Refused("The rrule needs a start in UTC, and an interval.")
            _check_answers(self.one("unified_job_templates", id=obj["unified_job_template"]), obj["extra_data"])


def _page(objects):
    return {"count": len(objects), "next": None, "previous": None, "results": [_shown(obj) for obj in objects]}


def _shown(obj):
    related = {name: f"{obj['url']}{name}/" for name in ("survey_spec", "update")}
    if obj["type"] == "workflow_job_template_node" and obj["unified_job_template"]:
        related["unified_job_template"] = f"/api/v2/workflow_approval_templates/{obj['unified_job_template']}/"
    shown = obj | {"related": related, "summary_fields": {}}
    if "inputs" in obj:
        shown["inputs"] = obj["inputs"] | {key: "$encrypted$" for key in SECRET_INPUTS if key in obj["inputs"]}
    return shown


def _questions(template):
    return template["survey_spec"].get("spec", []) if template["survey_enabled"] else []


def _accepts(question, value):
    if question["type"] == "multiplechoice":
        return value in question["choices"]
    return isinstance(value, str) and question.get("min", 0) <= len(value) <= question.get("max", len(value))


def _check_answers(template, answers):
    questions = {question["variable"]: question for question in _questions(template)}
    for variable, value in answers.items():
        if variable not in questions:
            raise Refused(f"{variable} is not allowed on launch.")
        if not _accepts(questions[variable], value):
            raise Refused(f"{value!r} is no answer for {variable}.")
    for variable, question in questions.items():
        if question["required"] and variable not in answers:
            raise Refused(f"{variable} has no value.")


def _check_survey(survey):
    _check_types(survey, name=str, description=str, spec=list)
    variables = [question.get("variable") for question in survey["spec"]]
    if not variables or len(set(variables)) < len(variables):
        raise Refused("A survey needs questions, each with a variable of its own.")
    for question in survey["spec"]:
        optional = {"default": "", "min": 0, "max": 0}
        _check_types(optional | question, question_name=str, variable=str, required=bool, default=str, min=int, max=int)
        if question.get("type") not in ("text", "textarea", "multiplechoice"):
            raise Refused("This stand-in knows only questions whose answer is text.")
        if question["type"] == "multiplechoice":
            _check_types(question, choices=list)
            if question.get("default", "") not in ["", *question["choices"]]:
                raise Refused("The default must be one of the choices.")


def _check_types(fields, **types):
    for name, expected in types.items():
        if not isinstance(fields.get(name), expected):
            raise Refused(f"{name} must be a {expected.__name__}.")


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        url = urlsplit(self.path)
        body = json.loads(self.rfile.read(int(self.headers.get("Content-Length", 0))) or "{}")
        status, reply = 401, {"detail": "Authentication credentials were not provided."}
        if self.headers.get("Authorization") == f"Bearer {TOKEN}":
            try:
                status, reply = self.server.awx.answer(self.command, url.path, dict(parse_qsl(url.query)), body)
            except Refused as refusal:
                status, reply = 400, {"error": str(refusal)}
        self.send_response(status)
        self.send_header("X-API-Product-Name", "AWX")
        self.send_header("X-API-Product-Version", "24.6.1")
        self.end_headers()
        if reply is not None:
            self.wfile.write(json.dumps(reply).encode())

    do_GET = do_POST = do_PATCH = _serve

    def log_message(self, *_):
        pass


@contextmanager
def running_awx(repository):
    with HTTPServer(("127.0.0.1", 0), _Handler) as server:
        server.awx = Awx(repository)
        server.awx.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield server.awx
        finally:
            server.shutdown()
