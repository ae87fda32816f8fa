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
        # Importing lib.book would need NumPy, which a build environment lacks.
        npm = runpy.run_path(str(here / "__init__.py"))
        names = json.loads((here / "package.json").read_bytes())["dependencies"].keys()
        sources = {name: npm["packages"]() / name for name in names - {"pyodide"}}
        sources |= {f"runtime/{name}": path for name, path in npm["runtime"]().items()}
        for name, source in sources.items():
            build_data["force_include"][str(source.resolve())] = f"lib/book/npm/bundled/{name}"
