"""Hatch's hook that puts the packages into a wheel, so that an installed book builds offline."""

import json
import runpy
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface


class BundlePackages(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":
            return
        here = Path(self.root, "lib", "book", "npm")
        # Importing lib would need NumPy, which a build environment lacks.
        folder = runpy.run_path(str(here / "__init__.py"))["packages"]()
        for name in json.loads((here / "package.json").read_bytes())["dependencies"]:
            source = str((folder / name).resolve())
            build_data["force_include"][source] = f"lib/book/npm/bundled/{name}"
