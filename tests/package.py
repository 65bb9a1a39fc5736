"""make package: builds the collection, and has Ansible's own tools judge it."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from .sandbox import environment
from .sandbox.binaries import BUILD, ROOT

# They pin libraries that the test tools also use, so they get an environment of their own.
TOOLS = BUILD / "venv-package"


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
        (collection / "tests").mkdir()
        shutil.copy(ROOT / "tests/config.yml", collection / "tests")
        python = "{}.{}".format(*sys.version_info)
        run("ansible-test", "sanity", "--python", python, "--color", "no", cwd=collection, **installed)


if __name__ == "__main__":
    try:
        main()
    except subprocess.CalledProcessError as error:
        sys.exit(error.returncode)
