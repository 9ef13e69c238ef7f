"""Runs bt_leaves from the rest of the standard input: each file's name and its source, both ended by a NUL."""

import sys

sys.path[:] = [folder for folder in sys.path if folder]  # Before any import that could be shadowed.

import os

if sys.hexversion < 0x030A0000:
    import json

    reason = f"leaves need Python 3.10 or later, but {sys.executable} is {sys.version.split()[0]}"
    os.write(4, json.dumps({"type": "leaves", "version": 1, "errors": [{"message": reason}]}).encode() + b"\n")
    sys.exit(1)

from importlib.machinery import ModuleSpec
from types import ModuleType


class Embedded:
    """Finds and loads the modules of bt_leaves."""

    def __init__(self, parts: list[bytes]) -> None:
        self.files = {
            f"bt_leaves.{name.decode()[:-3]}".removesuffix(".__init__"): (f"<bt_leaves>/{name.decode()}", source)
            for name, source in zip(parts[::2], parts[1::2], strict=True)
        }

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if name not in self.files:
            return None
        return ModuleSpec(name, self, is_package="." not in name)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        file, source = self.files[module.__name__]
        exec(compile(source, file, "exec"), vars(module))


sys.meta_path.insert(0, Embedded(sys.stdin.buffer.read().split(b"\0")[:-1]))
with open(os.devnull) as nothing:
    os.dup2(nothing.fileno(), 0)
if os.environ.get("PYTHONSAFEPATH") == "bt_leaves":  # It would break scripts that leaves start.
    del os.environ["PYTHONSAFEPATH"]

from bt_leaves.child import main

main()
