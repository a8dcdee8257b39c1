"""The lists in pyproject.toml against the checkout: an editable install hides what they lack."""

import pkgutil
import subprocess
import tomllib
from fnmatch import fnmatchcase
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
PROJECT = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))
SETUPTOOLS = PROJECT["tool"]["setuptools"]
PACKAGE_OF_FOLDER = {"bellman_tui": "bellman_tui", "scenarios": "bellman_tui.scenarios"}


@pytest.fixture(scope="module")
def tracked():
    command = ["git", "ls-files", "-z", *PACKAGE_OF_FOLDER]
    listing = subprocess.check_output(command, cwd=ROOT, encoding="utf-8")
    return [Path(name) for name in listing.split("\0") if (ROOT / name).is_file()]


def package_of(file):
    top, *folders = file.parent.parts
    return ".".join([PACKAGE_OF_FOLDER[top], *folders])


def is_package_data(file):
    data = SETUPTOOLS["package-data"]
    patterns = data.get("*", []) + data.get(package_of(file), [])
    return any(fnmatchcase(file.name, pattern) for pattern in patterns)


def test_the_packages_are_exactly_the_folders_that_hold_files(tracked):
    assert set(SETUPTOOLS["packages"]) == {package_of(file) for file in tracked}


def test_each_top_folder_is_mapped_to_its_package():
    mapped = {folder: package for package, folder in SETUPTOOLS["package-dir"].items()}
    assert mapped == PACKAGE_OF_FOLDER


def test_every_data_file_is_package_data(tracked):
    data_files = [file for file in tracked if file.suffix != ".py"]
    assert data_files
    assert [str(file) for file in data_files if not is_package_data(file)] == []


def test_the_console_script_imports():
    target = PROJECT["project"]["scripts"]["bellman-tui"]
    assert callable(pkgutil.resolve_name(target))
