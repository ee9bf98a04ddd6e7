"""The steam paper's example, from end to end on a short record."""

import re
import runpy
from pathlib import Path

import pytest


@pytest.fixture(scope="module")
def example():
    return runpy.run_path(str(Path(__file__).parents[1] / "examples/steam_paper.py"))


def test_the_paper_retold_finds_what_was_planted(example, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["steam_paper.py", "--days", "45", "--minutes", "15"])
    example["main"]()
    printed = capsys.readouterr().out
    leaking = printed.partition("Unit 1:\n")[2].partition("Unit 2:\n")[0]
    assert float(re.search(r"C3_P less C2_P: parting at (\S+)", leaking)[1]) == pytest.approx(804, abs=35)
    *_, of_leaking, of_healthy = printed.split("== A diagnosis of")
    assert "The unexpected edge: lp3_ext3 > lp3_ext3_drain > expander3" in of_leaking
    assert "probability" not in of_healthy
    page = (tmp_path / "steam_paper.html").read_text(encoding="utf-8")
    assert all(f"Figure {number}." in page for number in range(5, 12))


def test_too_short_a_record_is_refused_in_words(example, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("sys.argv", ["steam_paper.py", "--days", "30", "--minutes", "30"])
    with pytest.raises(SystemExit, match="2"):
        example["main"]()
    assert re.search("--days 30 and --minutes 30: .* Give a longer record", capsys.readouterr().err)
