"""The manual's commands and links, against the real program and the real files."""

import re
import shlex
from datetime import UTC, datetime
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from typer.main import get_command
from typer.testing import CliRunner

from diagnostics.findings import Diagnosis, Finding
from twin import Store, Twin
from twin.cli import app
from twin.store import Provenance

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
CLI = get_command(app)


def tokens(page):
    return MarkdownIt("js-default").parse(page.read_text(encoding="utf-8"))


def blocks(page, *languages):
    return [token for token in tokens(page) if token.type == "fence" and token.info in languages]


def commands(block):
    """The arguments of each `twin` line."""
    lines = (shlex.split(line, comments=True) for line in block.content.replace("\\\n", " ").splitlines())
    return [words[1:] for words in lines if words[:1] == ["twin"]]


def links(page):
    inline = (child for token in tokens(page) for child in token.children or ())
    return [target for child in inline if (target := child.attrs.get("href") or child.attrs.get("src"))]


def anchors(page):
    found = tokens(page)
    headings = (found[i + 1].content for i, token in enumerate(found) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def leaves(command=CLI, words=()):
    """Each command that does something, by the words that reach it."""
    if not hasattr(command, "commands"):
        return {words: command}
    return {k: v for name, below in command.commands.items() for k, v in leaves(below, (*words, name)).items()}


def parse(arguments):
    """Check options and their values, but run nothing."""
    for words, command in leaves().items():
        if tuple(arguments[: len(words)]) == words:
            return command.make_context(words[-1], arguments[len(words) :])
    raise LookupError(f"No such command: {shlex.join(arguments)}")


@pytest.mark.parametrize(
    ("line", "cause"),
    [("findings lost", "No such command"), ("demo --sead 1", "No such option"), ("demo --seed one", "valid int")],
)
def test_a_wrong_command_would_not_parse(line, cause):
    with pytest.raises(Exception, match=cause):
        parse(line.split())


@pytest.fixture(scope="module")
def export():
    return Twin("reheat").simulate(days=165, step_minutes=60).export


def lay_out_files(page, export):
    """What the page takes its reader to have."""
    text = Twin("reheat").plant.text
    if page.name in ("README.md", "report.md"):
        export.to_csv("export.csv")
    if page.name in ("exports.md", "report.md"):
        Path("plant.yaml").write_text(text, encoding="utf-8")
    if page.name == "exports.md":
        export.loc["2024-01"].to_csv("january.csv")
        export.loc["2024-02"].tz_localize(None).to_excel("february.xlsx")
    if page.name == "findings.md":
        onset = datetime(2024, 6, 1, tzinfo=UTC)
        found = [Finding(kind="change", at=node, probability=0.9, onset=onset) for node in ("hp", "ip", "condenser")]
        Store().save(Diagnosis(plant="Unit", verdict="findings", judged_share=1, findings=found), Provenance(text, ""))
    if page.name == "fleet.md":
        Path("exports").mkdir()
        Path("north.yaml").write_text(text, encoding="utf-8")
        Path("fleet.yaml").write_text(blocks(page, "yaml")[0].content, encoding="utf-8")
        export["2024-05-15":"2024-06-07"].to_csv("exports/north1_may.csv")
        for name, days in ("may", slice("2024-05-01", "2024-05-14")), ("june", slice("2024-05-15", "2024-05-16")):
            export[days].tz_localize(None).to_excel(f"exports/north2_{name}.xlsx")


def follow(page):
    """Run the page's commands and Python in turn. One that would wait for a browser or a cluster is only parsed."""
    names = {}
    for block in blocks(page, "sh", "python"):
        if block.info == "python":
            exec(block.content, names)
            continue
        for arguments in commands(block):
            assert parse(arguments).args == []
            if arguments[0] != "serve" and "--scheduler" not in arguments:
                result = CliRunner().invoke(app, arguments, catch_exceptions=False)
                assert result.exit_code == 0, result.output


@pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, "sh", "python")], ids=lambda page: page.name)
def test_a_reader_can_follow_the_page(page, export, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lay_out_files(page, export)
    follow(page)
    if page.name == "your-plant.md":
        [leak] = Store().findings()
        assert (leak.kind, leak.source, leak.to, leak.status) == ("leak", "lp_extraction", "condenser", "confirmed")
        assert leak.flow_kg_s == pytest.approx(1, rel=0.25)
        assert "lp_extraction_drain" in Path("report.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_relative_links_resolve(page):
    for link in links(page):
        if "://" not in link:
            file, _, anchor = link.partition("#")
            target = page.parent / file if file else page
            assert target.exists(), link
            assert not anchor or anchor in anchors(target), link


def test_the_reference_has_every_command_and_only_real_options():
    text = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    rows = re.findall(r"^\| \[`twin ([a-z ]*[a-z])(.*)", text, re.MULTILINE)
    real = {" ".join(words): command for words, command in leaves().items()}
    assert {name for name, _ in rows} == set(real)
    for name, row in rows:
        assert set(re.findall(r"--[a-z-]+", row)) <= {option for each in real[name].params for option in each.opts}


@pytest.mark.parametrize("result", [Diagnosis, Finding])
def test_the_reference_has_every_key(result):
    text = (ROOT / "docs/reference.md").read_text(encoding="utf-8")
    assert [name for name, field in result.model_fields.items() if f"`{field.alias or name}`" not in text] == []
