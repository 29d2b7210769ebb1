"""Checks that on each system that the README names, pip finds a wheel of every dependency.

pip takes the newest version that it may, even if that means building it from source. So if a
dependency stops making wheels for one of the systems, give it an upper bound in pyproject.toml.
"""

import subprocess
import sys
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from packaging.markers import Marker
from packaging.requirements import Requirement
from packaging.tags import compatible_tags, cpython_tags, mac_platforms
from packaging.utils import parse_wheel_filename

OLDEST_PYTHON = 11


class System(NamedTuple):
    sys_platform: str
    machine: str
    wheel_platforms: list[str]
    newest_python: int = 14

    def meets(self, marker: Marker | None, python: int = OLDEST_PYTHON) -> bool:
        environment = {"sys_platform": self.sys_platform, "platform_machine": self.machine}
        return not marker or marker.evaluate(environment | {"python_full_version": f"3.{python}.9"})


MANYLINUX = ["1", "2010", "2014", *(f"_2_{glibc}" for glibc in range(5, 29))]
SYSTEMS = {
    "Windows": System("win32", "AMD64", ["win_amd64"]),
    "macOS 13, Apple silicon": System("darwin", "arm64", [*mac_platforms((13, 0), "arm64")]),
    # numba left these before it came to Python 3.14.
    "macOS 13, Intel": System("darwin", "x86_64", [*mac_platforms((13, 0), "x86_64")], 13),
    "RHEL 8": System("linux", "x86_64", [f"manylinux{name}_x86_64" for name in MANYLINUX]),
}


def newest_packages(requirements: list[str]) -> list[dict[str, Any]]:
    """All that these need, each with its wheels. With --universal, uv does not prefer wheels."""
    options = ["--universal", "--python-version", f"3.{OLDEST_PYTHON}", "--format", "pylock.toml"]
    command = [sys.executable, "-m", "uv", "pip", "compile", "--quiet", *options, "-"]
    lock = subprocess.check_output(command, input="\n".join(requirements), encoding="utf-8")
    return tomllib.loads(lock)["packages"]


def missing_wheels(requirements: list[str], system: System) -> Iterator[str]:
    needed = [one for one in map(Requirement, requirements) if system.meets(one.marker)]
    packages = newest_packages([str(one).partition(";")[0] for one in needed])
    for python in range(OLDEST_PYTHON, system.newest_python + 1):
        usable = {
            *cpython_tags((3, python), [f"cp3{python}"], system.wheel_platforms),
            *compatible_tags((3, python), f"cp3{python}", system.wheel_platforms),
        }
        for package in packages:
            if "marker" in package and not system.meets(Marker(package["marker"]), python):
                continue
            files = [wheel.get("url") or wheel["path"] for wheel in package.get("wheels", ())]
            if not any(usable & parse_wheel_filename(Path(file).name)[3] for file in files):
                yield f"{package['name']} {package['version']} has no wheel for Python 3.{python}"


def main() -> None:
    project = tomllib.loads(Path(__file__).parents[1].joinpath("pyproject.toml").read_text("utf-8"))
    requirements = project["project"]["dependencies"]
    requirements += project["project"]["optional-dependencies"]["dask"]
    faults = [
        f"{name}: {fault}."
        for name, system in SYSTEMS.items()
        for fault in missing_wheels(requirements, system)
    ]
    if faults:
        sys.exit("\n".join(faults))
    print(f"Every dependency has a wheel for {'; '.join(SYSTEMS)}.")


if __name__ == "__main__":
    main()
