import json

from simulator.commands.main import main

TEXT = """step: -1 +- 2
moves: 8
walls: [0,0]-[0,1]
A: jump a 10
k: key
D: door
W: rock -5

SkDT
AWa.

after 30 steps:
Sk.T
AWa.
"""


def test_check_prints_every_rule(tmp_path, capsys):
    (tmp_path / "all.txt").write_text(TEXT)
    main(["check", str(tmp_path / "all.txt")])
    printed = " ".join(capsys.readouterr().out.split())
    for part in ("after 30 steps: S k . T", "leads to a, pays 10", "a bump pays -5", "needs a key", "step -1 +- 2"):
        assert part in printed
    assert "moves 8, gamma 1 walls [0,0]-[0,1] 2 holdings" in printed

    main(["check", str(tmp_path / "all.txt"), "--json"])
    record = json.loads(capsys.readouterr().out)
    assert (record["settings"]["step"], record["holdings"]) == ("-1 +- 2", ["nothing", "key"])
    assert (record["jumps"], record["walls"]) == ([{"from": [1, 0], "to": [1, 2]}], [[[0, 0], [0, 1]]])
    assert (record["stages"][0]["after"], record["stages"][0]["tiles"][0][2]) == (30, "grass")
