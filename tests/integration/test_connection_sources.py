"""No credential crosses between the task and the environment."""

import base64
import json
from contextlib import closing

import pytest
import yaml

from ansible_collections.nodeops.karpenter.plugins.module_utils._cluster.transport import Transport

from ..sandbox.proxy import refusal, serving
from .identities import new_administrator, our_user, refusal_of

SECRET = "s3cr3t-t0ken"


@pytest.fixture
def export(monkeypatch):
    def set_variables(**values):
        for option, value in values.items():
            monkeypatch.setenv(f"K8S_AUTH_{option.upper()}", str(value))

    return set_variables


def authorization_sent(**options):
    with serving(lambda call: refusal(401)) as other, closing(Transport({"host": other.url, **options})) as transport:
        transport.exchange("GET", "/api", {}, None)
    return other.calls[0].headers.get("Authorization")


@pytest.mark.parametrize("option", ["context", "kubeconfig"])
def test_the_environments_kubeconfig_lends_the_tasks_host_nothing(cluster, export, option):
    value = {"context": "sandbox", "kubeconfig": str(cluster.kubeconfig)}[option]
    assert authorization_sent(**{option: value}) == f"Bearer {cluster.token}"
    export(**{option: value})
    assert authorization_sent() is None
    assert authorization_sent(api_key=SECRET) == f"Bearer {SECRET}"


def test_the_environments_token_does_not_go_to_the_tasks_cluster(cluster, export):
    name, token = new_administrator(cluster)
    export(api_key=token)
    assert our_user()["username"] == name
    assert our_user(kubeconfig=str(cluster.kubeconfig))["username"] == "admin"
    assert our_user(context="sandbox")["username"] == "admin"
    assert "K8S_AUTH_API_KEY is not sent to a host that only the task names" in refusal_of(host=cluster.url)


def test_the_environment_applies_whole_to_a_task_that_names_the_same_cluster(cluster, export):
    name, token = new_administrator(cluster)
    export(api_key=token, kubeconfig=cluster.kubeconfig)
    assert our_user(kubeconfig=f"{cluster.folder}/./kubeconfig")["username"] == name


@pytest.mark.parametrize("option", ["host", "context", "kubeconfig"])
def test_the_tasks_token_does_not_go_to_the_environments_cluster(cluster, export, option):
    value = {"host": cluster.url, "context": "sandbox", "kubeconfig": str(cluster.kubeconfig)}[option]
    export(**{option: value})
    assert f"only the environment names, in K8S_AUTH_{option.upper()}" in refusal_of(api_key=SECRET)
    assert refusal_of(api_key=SECRET, **{option: value}) == ""


def test_the_environment_may_choose_the_context_of_the_tasks_kubeconfig(cluster, export):
    content = cluster.kubeconfig_for(name="prod") | {"current-context": "staging"}
    export(context="prod")
    with closing(Transport({"kubeconfig": content})) as transport:
        assert transport.context == "prod"
    assert "K8S_AUTH_CONTEXT chooses the context" in refusal_of(kubeconfig=content, host=cluster.url)
    assert "K8S_AUTH_CONTEXT chooses the context" in refusal_of(kubeconfig=content, api_key=SECRET)


def test_an_empty_host_in_the_environment_is_an_error_unless_the_task_names_its_cluster(cluster, export):
    export(host="")
    assert "K8S_AUTH_HOST: it is set but empty" in refusal_of(api_key=SECRET)
    assert our_user(api_key=cluster.token, context="sandbox")["username"] == "admin"
    assert "K8S_AUTH_HOST: it is set but empty" in refusal_of()


def test_impersonation_is_read_from_the_variables_of_kubernetes_core(cluster, export):
    export(impersonate_user="ann", impersonate_groups="a, b")
    assert our_user(context="sandbox") == {"username": "ann", "groups": ["a", "b", "system:authenticated"]}


def test_a_wrong_flag_in_the_environment_is_named(cluster, export):
    export(verify_ssl="flase")
    assert "K8S_AUTH_VERIFY_SSL" in refusal_of()


def test_an_encoded_or_folded_kubeconfig_is_refused_and_not_repeated(cluster, monkeypatch):
    text = yaml.safe_dump(cluster.kubeconfig_for({"token": SECRET}))
    encoded = base64.b64encode(text.encode()).decode()
    for value in (encoded, " ".join(text.split()), text.replace("\n", "\\n"), json.dumps(text)):
        assert refusal_of(kubeconfig=value).startswith("The inline kubeconfig is not a valid kubeconfig")
        monkeypatch.setenv("KUBECONFIG", value)
        assert refusal_of().startswith("KUBECONFIG must hold paths")
        for message in (refusal_of(kubeconfig=value), refusal_of()):
            assert SECRET not in message
            assert encoded[:20] not in message


def test_a_login_in_the_host_is_not_part_of_the_server(cluster):
    with closing(Transport({"host": cluster.url.replace("//", f"//ann:{SECRET}@")})) as transport:
        assert transport.server == cluster.url
    assert "Invalid host" in refusal_of(host=cluster.url.replace("//", f"//ann:123/{SECRET}@"))
