"""What may be shown of the connection options, and which proxy they choose."""

import base64
import gzip
from urllib.parse import urlsplit

import pytest

from ansible_collections.nodeops.karpenter.plugins.module_utils._cluster import connect, proxies

SECRET = "s3cr3t-t0ken"
KUBECONFIG = f"apiVersion: v1\nkind: Config\nusers:\n- name: admin\n  user:\n    token: {SECRET}\n"
KEY = f"-----BEGIN PRIVATE KEY-----\n{SECRET}\n-----END PRIVATE KEY-----\n"


@pytest.mark.parametrize("option", ["kubeconfig", "client_key", "key_file", "ssl_ca_cert"])
@pytest.mark.parametrize(
    "content",
    [
        KUBECONFIG,
        {"users": [SECRET]},
        f'{{"token":"{SECRET}"}}',
        KUBECONFIG.replace("\n", " "),
        KEY.replace("\n", ""),
        base64.b64encode(KUBECONFIG.encode()).decode(),
        base64.encodebytes(KEY.encode()).decode().replace("\n", " "),
        base64.b64encode(gzip.compress(KUBECONFIG.encode(), mtime=0)).decode(),
    ],
)
def test_content_in_place_of_a_path_is_hidden(option, content):
    assert connect.is_inline(content)
    assert connect.displayable({option: content}) == {option: "(hidden)"}


@pytest.mark.parametrize(
    "path", ["config", "~/.kube/config\n", "/a/b:/c/d", "/Users/Ann/My Clusters/prod", f"/cache/{'0a' * 32}/config"]
)
def test_a_path_is_shown(path):
    assert not connect.is_inline(path)
    assert connect.displayable({"kubeconfig": path}) == {"kubeconfig": path}


def test_a_file_that_exists_is_a_path_whatever_its_name(tmp_path):
    path = tmp_path / ("aB" * 30)
    assert connect.is_inline(str(path))
    path.touch()
    assert not connect.is_inline(str(path))


@pytest.mark.parametrize("option", ["host", "proxy"])
@pytest.mark.parametrize(
    ("address", "shown"),
    [
        ("https://example.com:6443/k8s", "https://example.com:6443/k8s"),
        (f"https://ann:{SECRET}@example.com", "https://(hidden)@example.com"),
        (f"ann:a@{SECRET}@example.com", "(hidden)@example.com"),
        (f"https://ann:1/{SECRET}@example.com", "(hidden)"),
        (f"ann:{SECRET}", "(hidden)"),
    ],
)
def test_a_login_in_an_address_is_hidden(option, address, shown):
    assert connect.displayable({option: address}) == {option: shown}


def test_only_the_copy_loses_its_token():
    arguments = {"api_key": SECRET, "kubeconfig": None, "names": ["a"]}
    assert connect.displayable(arguments) == {"api_key": "(hidden)", "kubeconfig": None, "names": ["a"]}
    assert arguments["api_key"] == SECRET


@pytest.mark.parametrize(
    ("server", "no_proxy", "is_direct"),
    [
        ("api.example.com", "", False),
        ("api.example.com", "*", True),
        ("api.example.com", "other, EXAMPLE.com", True),
        ("api.example.com", "ample.com", False),
        ("api.example.com", "*.example.com", True),
        ("example.com", ".example.com", False),
        ("example.com", "example.com:443", True),
        ("example.com:6443", "example.com:443", False),
        ("10.1.2.3", "10.0.0.0/8", True),
        ("10.1.2.3:6443", "10.1.2.3:6443", True),
        ("10.1.2.3", "2.3", False),
        ("[fd00::1]", "fd00::/8", True),
        ("localhost", "", True),
    ],
)
def test_no_proxy_is_read_as_go_reads_it(monkeypatch, server, no_proxy, is_direct):
    monkeypatch.setenv("https_proxy", "proxy.example.com:3128")
    monkeypatch.setenv("NO_PROXY", no_proxy)
    assert (proxies.choose(urlsplit(f"https://{server}"), {}, {}) is None) == is_direct


def test_the_option_beats_the_kubeconfig_which_beats_the_environment(monkeypatch):
    monkeypatch.setenv("https_proxy", "http://lower")
    monkeypatch.setenv("HTTPS_PROXY", "http://upper")
    server, cluster = urlsplit("https://example.com"), {"proxy-url": "socks5://kubeconfig"}
    assert proxies.choose(server, cluster, {"proxy": "http://option"}).url == "http://option"
    assert proxies.choose(server, cluster, {}).url == "socks5h://kubeconfig"
    assert proxies.choose(server, {}, {}).url == "http://upper"
    assert proxies.choose(urlsplit("http://example.com"), {}, {}) is None
