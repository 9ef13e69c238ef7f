import codecs

from executor import Case

ONE = "from bt_leaves import leaf\n@leaf\ndef One(): return 'é'\n"


class Declarations(Case):
    source = b'''from __future__ import annotations
import dataclasses, enum, pathlib
from datetime import timedelta
from typing import *
from bt_leaves import *
class Side(enum.Enum):
    LEFT = "left"
    RIGHT = 2
class Pair(NamedTuple):
    from_: Annotated[Pose, "Where"]
    cost: float
@leaf()
def Types(a: bool, b: int, c: float, d: str, e: bytes, f: timedelta, g: pathlib.Path, h: Pose, i: dict[str, int],
          j: Any, k: list, l: Sequence[Pose], m: tuple[float, float], n: tuple[int, str], o: Literal["x", "y"],
          p: Side, q: Pair, r: list[list[int]], s: Literal["int"], t: Message) -> None:
    """Takes all."""
@leaf
def Defaults(from_: Annotated[int | None, "A doc"], b=True, c: float = 1, d: timedelta = timedelta(minutes=1),
             e: Side = Side.LEFT, f: list[int] = [1], g: Any = 1, h: str = "{x}",
             spin=Action("spin", "a/action/B", resource=["base", "arm"], timeout=1.5, retry=False)) -> Pair | None: ...
@condition(guard=True)
def Safe(ask: Service = Service("ask", "a/srv/B")) -> bool: ...
@leaf
def Untyped(x): ...
@leaf
def Stars(*a, **k): ...
@leaf
def Odd(x: set[int], y: int | str, z: Missing) -> complex: ...
@leaf
def Generator(): yield
@condition
def Moves(spin=Action("spin", "a/action/B")) -> int: ...
@leaf
def Unnamed(spin: Action): ...
@leaf
def Twice(): ...
@leaf
def Twice(): ...
Alias = Safe
'''

    def test_types(self):
        leaf = self.child.leaves["Types"]
        self.assertEqual(
            " ".join(port["type"] for port in leaf["inputs"]),
            "bool int double string bytes seconds string pose record any any[] pose[] double[] any[] x|y left|RIGHT "
            "{from=pose} any[] string record",
        )
        self.assertEqual((leaf["doc"], leaf["file"], leaf["line"]), ("Takes all.", self.child.file, 13))
        self.assertEqual(leaf["outputs"], [])

    def test_defaults_outputs_and_servers(self):
        leaf = self.child.leaves["Defaults"]
        first, *rest = leaf["inputs"]
        self.assertEqual(first, {"name": "from", "type": "int", "doc": "A doc", "optional": True, "tolerant": True})
        self.assertEqual([port.get("default") for port in rest], ["true", "1.0", "60.0", "left", None, None, None])
        self.assertTrue(all(port["optional"] and not port["tolerant"] for port in rest))
        self.assertEqual(
            [list(p.values()) for p in leaf["outputs"]], [["from", "pose", "Where"], ["cost", "double", ""]]
        )
        ports = {"resource": "base;arm", "timeout": "1.5", "retry": "false"}
        self.assertEqual(leaf["servers"], [{"kind": "action", "name": "spin", "type": "a/action/B", "set": ports}])

    def test_condition(self):
        leaf = self.child.leaves["Safe"]
        self.assertEqual((leaf["condition"], leaf["guard"], leaf["inputs"], leaf["outputs"]), (True, True, [], []))

    def test_mistakes_spare_the_other_leaves(self):
        self.assertEqual(list(self.child.leaves), ["Types", "Defaults", "Safe"])
        expected = [
            "24: parameter x of Untyped: it needs a type",
            "26: parameter a of Stars: * and **",
            "26: parameter k of Stars: * and **",
            "28: parameter x of Odd: no port can hold set[int]; use bool,",
            "28: parameter y of Odd: no port can hold int | str",
            "28: parameter z of Odd: NameError",
            "28: the return type of Odd: no port can hold complex",
            "30: Generator has a yield",
            "32: parameter spin of Moves: a condition cannot send goals",
            "32: the return type of Moves: a condition returns a bool",
            "34: parameter spin of Unnamed: give it a default",
            "38: there is a leaf Twice already, at my_leaves.py:36",
        ]
        for error, start in zip(self.child.errors, expected, strict=True):
            self.assertIn("my_leaves.py:" + start, error)


class Files(Case):
    def test_refusals(self):
        neighbours = {"broken.py": "\ndef (", "raises.py": "import json\n\njson.loads('')"}
        for source, error in [
            ("\ndef (", "my_leaves.py:2: SyntaxError: "),
            ("\nimport broken", "broken.py:2: SyntaxError: "),
            ("\nimport raises", "raises.py:3: JSONDecodeError: "),
            ("\nsys.exit(3)", "my_leaves.py:2: SystemExit: 3"),
            ("\n", "my_leaves.py:0: the file has no leaves"),
            (b"import os; os._exit(1)", "my_leaves.py:0: the file was not run"),
            (ONE.encode("utf-16"), "my_leaves.py:0: the file is in UTF-16"),
        ]:
            with self.subTest(error):
                [actual] = self.load(source, neighbours=neighbours).errors
                self.assertIn(error, actual)

    def test_another_version(self):
        self.assertIn("speaks version 1", self.load(ONE.encode(), version=2).errors[0])

    def test_encodings(self):
        windows = codecs.BOM_UTF8 + ONE.replace("\n", "\r\n").encode()
        for source in (windows, f"# coding: latin-1\n{ONE}".encode("latin-1")):
            self.assertEqual(self.load(source).result("One"), "é")

    def test_neighbours_are_found_but_shadow_nothing(self):
        source = """
            import pickle, queue
            from other import One
            class Kept: ...
            if __name__ == "__main__": os._exit(1)
            @leaf
            def Two(): return type(pickle.loads(pickle.dumps(Kept()))) is Kept and hasattr(queue, "Queue")
        """
        child = self.load(source, name="queue.py", neighbours={"other.py": ONE, "pickle.py": "1 / 0"})
        self.assertEqual(child.leaves["One"]["file"], str(child.folder / "other.py"))
        self.assertEqual((child.result("One"), child.result("Two")), ("é", True))
