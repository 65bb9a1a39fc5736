"""make matrix: the unit and integration tests on the oldest and on the newest versions that we support."""

import os
import subprocess
import sys

from .sandbox.binaries import BUILD, ROOT, fetch

ROWS = {
    "oldest": {
        "python": "3.10",
        "server": "1.29",
        "pins": ["ansible-core==2.16.*", "kubernetes==31.0.0", "durationpy==0.9", "cronsim==2.6"],
    },
    "newest": {"python": "3.15", "server": "1.34", "pins": ["ansible-core==2.22.*", "kubernetes==37.*"]},
}


def passes(name, python, server, pins):
    print(f"\n=== {name}: Python {python}, API server {server}, {', '.join(pins)} ===", flush=True)
    prefix, venv = BUILD / "bin" / f"python-{python}", BUILD / f"venv-{name}"
    if not (prefix / "bin/python").exists():
        fetch(f"python {python}.*", prefix)
    subprocess.run([prefix / "bin/python", "-m", "venv", venv], check=True)
    install = [venv / "bin/python", "-m", "pip", "install", "--quiet", "-r", ROOT / "tests/requirements.txt", *pins]
    subprocess.run(install, check=True)
    variables = os.environ | {"KUBERNETES_VERSION": server}
    subprocess.run([venv / "bin/python", "-m", "tests.sandbox.binaries"], env=variables, check=True)
    return (
        subprocess.run(
            [venv / "bin/pytest", "-q", "-n", "2", "--dist", "worksteal"], env=variables, check=False
        ).returncode
        == 0
    )


if __name__ == "__main__":
    results = {name: passes(name, **ROWS[name]) for name in sys.argv[1:] or ROWS}
    print(*(f"{name}: {'passed' if passed else 'FAILED'}" for name, passed in results.items()), sep="\n")
    sys.exit(not all(results.values()))
