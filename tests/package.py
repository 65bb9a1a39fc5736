"""make package: builds the collection, and has Ansible's own tools judge it."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .sandbox import environment
from .sandbox.binaries import BUILD, ROOT

# They pin libraries that the test tools also use, so they get an environment of their own.
TOOLS = BUILD / "venv-package"
HOME = BUILD / "ansible-test-home"

# ansible-test downloads a pip installer from a host of its own unless its cache has one. This one asks the package
# index instead, so that the checks run wherever pip does.
PIP_INSTALLER = f"""
import subprocess, sys
wanted = [word for word in sys.argv[1:] if "==" in word]
wanted += [name for name in ("setuptools", "wheel") if "--no-" + name not in sys.argv]
subprocess.run(["{TOOLS}/bin/pip", "--python", sys.executable, "install", "--quiet", *wanted], check=True)
"""

IGNORED = """\
plugins/action/step.py action-plugin-docs # It has no module of its own name, since it serves every step's.
plugins/module_utils/_cluster/transport.py replace-urlopen # This is urllib3's method, not urllib's function.
"""


def ansible_series():
    (folder,) = TOOLS.glob("lib/*/site-packages/ansible_core-*.dist-info")
    return re.search(r"\d+\.\d+", folder.name)[0]


def cache_pip_installer():
    (source,) = TOOLS.glob("lib/*/site-packages/ansible_test/_internal/python_requirements.py")
    cache = HOME / ".ansible/test/cache"
    cache.mkdir(parents=True, exist_ok=True)
    for version in re.findall(r"pip='([0-9.]+)'", source.read_text()):
        (cache / f"get_pip_{version.replace('.', '_')}.py").write_text(PIP_INSTALLER)


def run(*command, cwd, **variables):
    print("$", *command, flush=True)
    found = environment.isolated("/nonexistent") | {"PATH": f"{TOOLS}/bin:{os.environ['PATH']}", **variables}
    subprocess.run(command, cwd=cwd, env=found, stdin=subprocess.DEVNULL, check=True)


def main():
    run(sys.executable, "-m", "venv", TOOLS, cwd=ROOT)
    run("pip", "install", "--quiet", "galaxy-importer", "antsibull-docs", cwd=ROOT)
    run("ansible-galaxy", "collection", "build", "--force", "--output-path", BUILD / "dist", cwd=ROOT)
    tarball = max((BUILD / "dist").glob("*.tar.gz"), key=os.path.getmtime)
    # Outside the checkout, or ansible-test would take its list of files from git.
    with tempfile.TemporaryDirectory() as folder:
        installed = {"ANSIBLE_COLLECTIONS_PATH": folder}
        collection = Path(folder) / "ansible_collections/nodeops/karpenter"
        run("python", "-m", "galaxy_importer.main", tarball, cwd=folder, **installed)
        run("ansible-galaxy", "collection", "install", tarball, cwd=folder, **installed)
        run(
            "antsibull-docs",
            "lint-collection-docs",
            "--plugin-docs",
            "--validate-collection-refs",
            "all",
            collection,
            cwd=folder,
            **installed,
        )
        (collection / "tests/sanity").mkdir(parents=True)
        shutil.copy(ROOT / "tests/config.yml", collection / "tests")
        (collection / f"tests/sanity/ignore-{ansible_series()}.txt").write_text(IGNORED)
        python = "{}.{}".format(*sys.version_info)
        cache_pip_installer()
        run("ansible-test", "sanity", "--python", python, "--color", "no", cwd=collection, HOME=str(HOME), **installed)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
