from executor import Case

POSE = {"$pose": {"x": 3.0, "y": 4.0, "z": 0.0, "roll": 0.0, "pitch": 0.0, "yaw": 0.5, "stamp": 0.0, "frame": "map"}}


class Values(Case):
    source = """
        import dataclasses, enum, json, pathlib
        from datetime import timedelta
        class Mode(enum.IntEnum):
            SLOW = 1
            FAST = 2
        @dataclasses.dataclass
        class Stop:
            at: Pose
            mode: Mode = Mode.SLOW
            then: "Stop | None" = None
        class Pair(NamedTuple):
            cost: float
            mode: Mode | None
        class Totals(TypedDict, total=False):
            a: int
            b: int
        class Blob:  # As ROS generates them.
            __module__ = "demo.msg._blob"
            get_fields_and_field_types = staticmethod(lambda: {"data": "sequence<uint8>", "level": "octet"})
        @leaf
        def Eval(code: str): return eval(code)
        @leaf
        def Echo(x: Any): return x
        @leaf
        def Show(a: float, /, b: timedelta, c: pathlib.Path, d: tuple[Mode, ...], e: int | None, f: list = [7]) -> str:
            return f"{a} {b} {c.name} {[mode.name for mode in d]} {type(d).__name__} {e} {f}"
        @leaf
        def Fields(record: dict) -> float: return record.inner.at.distance_to(Pose(0, 0))
        @leaf
        def Route(stop: Stop) -> str: return f"{stop.at.x} {stop.then.at.y} {stop.then.mode.name} {stop.then.then}"
        @leaf
        def Several(code: str) -> Pair | None: return eval(code)
        @leaf
        def Sum(totals: Totals) -> Totals: return {"b": totals["a"] + 1}
        @leaf
        def Ros(blob: Blob) -> Blob:
            assert (type(blob), blob.data.typecode, blob.level) == (Blob, "B", b"\\2")
            return blob
        @condition
        def Check(x: Any): return x
    """

    def test_round_trips(self):
        for value in (POSE, {"$bytes": "AAE="}, {"$float": "nan"}, [{"$float": "-inf"}, None], {"$float": "é"}):
            self.assertEqual(self.child.result("Echo", x=value), value)

    def test_inputs_are_built(self):
        shown = self.child.result("Show", a=1, b=90.0, c="/a/b", d=["FAST"])
        self.assertEqual(shown, "1.0 0:01:30 b ['FAST'] tuple None [7]")
        self.assertEqual(self.child.result("Fields", record={"inner": {"at": POSE}}), 5)
        stop = {"at": POSE, "then": {"at": {"x": 1, "y": 2}, "mode": "FAST"}}
        self.assertEqual(self.child.result("Route", stop=stop), "3.0 2.0 FAST None")

    def test_a_bad_input_is_no_answer(self):
        end = self.child.call("Route", stop={"at": POSE, "then": {}})
        self.assertEqual(end["error"], "my_leaves.py:31: input stop of Route: field then: the record has no field at")
        self.assertTrue(end["trace"])

    def test_messages_of_ros(self):
        self.assertEqual(self.child.leaves["Ros"]["inputs"][0]["type"], "demo/msg/Blob")
        blob = {"data": {"$bytes": "AAE="}, "level": 2}
        self.assertEqual(self.child.result("Ros", blob=blob), blob)

    def test_results(self):
        code = (
            "({2, 1}, timedelta(seconds=1.5), pathlib.Path('a'), Pair(1, None), {1: Pose(3, 4, 0.5, 'map')}, '\\udc80')"
        )
        expected = [[1, 2], 1.5, "a", {"cost": 1, "mode": None}, {"1": POSE}, "?"]
        self.assertEqual(self.child.result("Eval", code=code), expected)
        self.assertEqual(self.child.call("Eval", code="None"), {})
        self.assertEqual(self.child.call("Eval", code="False"), {"no": True, "outputs": {"result": False}})
        self.assertEqual(self.child.call("Eval", code="0"), {"outputs": {"result": 0}})

    def test_several_outputs(self):
        outputs = self.child.call("Several", code="Pair(1, Mode.FAST)")["outputs"]
        self.assertEqual(repr(outputs), "{'cost': 1.0, 'mode': 'FAST'}")
        self.assertEqual(self.child.call("Several", code="(2.0, None)"), {"outputs": {"cost": 2.0}})
        self.assertEqual(self.child.call("Several", code="False"), {"no": True})
        self.assertIn("its outputs are cost, mode", self.child.call("Several", code="3")["error"])
        self.assertEqual(self.child.call("Sum", totals={"a": 1}), {"outputs": {"b": 2}})

    def test_what_cannot_be_sent(self):
        for code, reason in [
            ("object()", "type object cannot be sent"),
            ("(x := [], x.append(x))", "contains itself"),
            ("2 ** 64", "more than 64 bits"),
            ("{(1,): 2}", "must be text"),
            ("'x' * (64 << 20)", "the limit is 64 MiB"),
        ]:
            self.assertRegex(self.child.call("Eval", code=code)["error"], f"^my_leaves.py:22: .*{reason}")

    def test_a_condition_returns_a_bool(self):
        self.assertEqual(self.child.call("Check", x=True), {})
        self.assertEqual(self.child.call("Check", x=False), {"no": True})
        for value in (None, 1):
            self.assertIn("not True or False", self.child.call("Check", x=value)["trace"])
