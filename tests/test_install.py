"""Kernelflow as pip installs it, away from the checkout.

So that no download is needed, a new environment gets links to our own environment's copies of
the declared dependencies, and of nothing else.
"""

import os
import shutil
import subprocess
import sys
import sysconfig
import tomllib
import venv
from importlib.metadata import distribution
from pathlib import Path

import pytest
from matplotlib.image import imread
from packaging.requirements import Requirement

from tests.support import ROOT, WORKFLOWS, blocks

pytestmark = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="This is no git checkout")
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
EXAMPLES = "mes données"
RUN_ALL = """
import pathlib, kernelflow
print(kernelflow.__file__)
for path in sorted(pathlib.Path().glob("mes*/**/*.yaml")):
    workflow = kernelflow.load(path)
    # The searches take long, and test_workflows.py runs them whole.
    only = {"churn": "forest", "spam_loops": "split", "spam_tuning": "learn"}.get(path.stem)
    print(path.name, not workflow.validate() and workflow.run(only=only).ok)
"""


def call(*arguments, **options):
    done = subprocess.run(arguments, capture_output=True, encoding="utf-8", **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done


def pip(*arguments):
    call(sys.executable, "-m", "pip", *arguments, "--no-deps", "--no-index", "--no-cache-dir")


def dependencies(requirements, found):
    for requirement in map(Requirement, requirements):
        if not requirement.marker or requirement.marker.evaluate({"extra": ""}):
            package = distribution(requirement.name)
            if package.name not in found:
                found[package.name] = package
                dependencies(package.requires or (), found)
    return found


class Environment:
    def __init__(self, folder):
        self.folder, self.home = folder / "an énvironment", folder / "home"
        venv.create(self.folder, symlinks=os.name != "nt")
        self.paths = sysconfig.get_paths("venv", dict.fromkeys(("base", "platbase"), self.folder))
        self.home.mkdir()
        for package in dependencies(PROJECT["dependencies"], {}).values():
            for name in {file.parts[0] for file in package.files} - {"..", "__pycache__"}:
                if not (link := Path(self.paths["purelib"], name)).exists():
                    link.symlink_to(package.locate_file(name))

    def program(self, name):
        return shutil.which(name, path=self.paths["scripts"])

    def install(self, source):
        wheels = self.folder / "wheels"
        pip("wheel", "--no-build-isolation", "--wheel-dir", wheels, source)
        pip("--python", self.program("python"), "install", *wheels.iterdir())
        shutil.rmtree(wheels)

    def our_files(self):
        packages = Path(self.paths["purelib"])
        return {path.relative_to(packages) for path in packages.glob("kernelflow*/**/*")}

    def lock(self):
        for folder in Path(self.paths["purelib"]).glob("kernelflow*/**/"):
            folder.chmod(0o555)

    def run(self, program, *arguments):
        # Root may write anywhere, unless it gives up that right.
        is_root = sys.platform == "linux" and os.geteuid() == 0
        as_user = ["setpriv", "--bounding-set=-dac_override"] * is_root
        inherited = ("PYTHON", "KERNELFLOW", "NUMBA", "XDG", "VIRTUAL_ENV")
        variables = {
            name: text for name, text in os.environ.items() if not name.startswith(inherited)
        }
        variables |= {"HOME": str(self.home), "QT_QPA_PLATFORM": "offscreen"}
        return call(*as_user, self.program(program), *arguments, cwd=self.home, env=variables)


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    """The checkout as it is now, committed."""
    folder = tmp_path_factory.mktemp("repository")
    listed = call("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(lambda name: (ROOT / name).is_file(), listed.stdout.split("\0")):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, folder / name)
    author = ("-c", "user.name=test", "-c", "user.email=", "-c", "commit.gpgsign=false")
    for step in (["init"], ["add", "."], [*author, "commit", "--no-verify", "-m", "All"]):
        call("git", *step, cwd=folder)
    return folder


def installed(source, folder):
    environment = Environment(folder)
    environment.install(source)
    environment.lock()
    environment.run("kernelflow", "examples", EXAMPLES)
    return environment


@pytest.fixture(scope="module")
def from_wheel(repository, tmp_path_factory):
    return installed(repository, tmp_path_factory.mktemp("wheel"))


@pytest.fixture(scope="module")
def from_git(repository, tmp_path_factory):
    return installed(f"git+{repository.as_uri()}", tmp_path_factory.mktemp("git"))


def test_every_example_runs_from_a_read_only_install(from_wheel):
    before = from_wheel.our_files()
    home, *ran = from_wheel.run("python", "-c", RUN_ALL).stdout.splitlines()
    assert Path(home).is_relative_to(from_wheel.folder)
    assert ran == [f"{path.name} True" for path in sorted(WORKFLOWS.rglob("*.yaml"))]
    assert from_wheel.our_files() == before


def test_a_git_url_installs_the_same(from_wheel, from_git):
    assert from_git.our_files() == from_wheel.our_files()
    assert "42 of 45" in from_git.run("kernelflow", "run", f"{EXAMPLES}/iris_svm.yaml").stdout


@pytest.mark.parametrize("source", ["from_wheel", "from_git"])
def test_the_canvas_opens(request, source):
    environment = request.getfixturevalue(source)
    done = environment.run(
        "kernelflow", "edit", f"{EXAMPLES}/iris_svm.yaml", "--screenshot", "é.png"
    )
    assert "Traceback" not in done.stderr
    assert imread(environment.home / "é.png").std() > 0.05


def test_the_manuals_package_adds_a_node(from_git):
    (package := from_git.home / "package").mkdir()
    (source, *_), (project,) = (blocks("docs/extending.md", kind) for kind in ("python", "toml"))
    assert (source + project).count("\n") < 30
    (package / "my_nodes.py").write_text(source)
    (package / "pyproject.toml").write_text(project)
    from_git.install(package)
    assert "Lowers a column's large values" in from_git.run("kernelflow", "nodes").stdout
