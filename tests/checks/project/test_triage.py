import csv
import io
import json
import re
from collections import Counter
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from catalog import UsageError
from tests.builders import write_files, write_model

POINTER = f"version https://git-lfs.github.com/spec/v1\noid sha256:{'0' * 64}\nsize 9\n"
HOSTILE = [
    "<b>x</b></details><!--",
    "[a](http://example.com)![b](c)",
    "@octocat #1 GH-2 a/b#3 deadbeef 1234567",
    "www.example.com a@example.com",
    "a|b :smile: $x$ $`y`$",
    "` `` ``` *a* _b_ ~c~ \\ &amp;",
    "\n\n# a\n- [ ] b\x1b\u202e",
]


@pytest.fixture
def crowded(checkout):
    """The checkout, with 24 models whose files are absent. Their names come first."""
    for number in range(12):
        config = {"tokenizer_config.json": {"tokenizer_class": "BertTokenizer"}}
        write_files(checkout / f"0/bare{number}", config)
        write_files(checkout / f"0/lfs{number}", {**config, "tokenizer.json": POINTER})
    return checkout


def report(tokcat, *args):
    return tokcat("check", "./", "--format", "markdown", *args).stdout


def test_each_count_is_that_of_the_selected_findings(crowded, tokcat, catalog):
    result = tokcat("check", "./", "--statistics", "--format", "json")
    assert result.exit_code == 1
    counts = json.loads(result.stdout)
    assert [(c["rule"], c["severity"], c["findings"], c["models"]) for c in counts] == [
        ("invalid-side", "error", 2, 2),
        ("lfs-pointer", "error", 12, 12),
        ("vocabulary-missing", "error", 12, 12),
        ("pad-is-eos", "info", 2, 2),
    ]
    for count in catalog.check("./", statistics=True):
        members = catalog.check("./", select=count.rule, ignore="not-checked")
        fixes = Counter(finding.fixable for finding in members)
        assert len(members) == count.findings
        assert (fixes["safe"], fixes["unsafe"]) == (count.safe_fixes, count.unsafe_fixes)


def test_statistics_come_in_each_format(checkout, tokcat):
    def printed(format):
        return tokcat("check", "./", "--statistics", "--format", format).stdout

    assert [row["findings"] for row in csv.DictReader(io.StringIO(printed("csv")))] == ["2", "2"]
    assert [json.loads(line)["models"] for line in printed("jsonl").splitlines()] == [2, 2]
    assert re.search(r"^error +invalid-side +2 +2$", printed("table"), re.MULTILINE)
    assert "| error | `invalid-side` | 2 | 2 |" in printed("markdown")
    assert "padding_side is" not in printed("table") + printed("markdown")
    clean = tokcat("check", "./", "--statistics", "--select", "warning")
    assert (clean.exit_code, clean.stdout) == (0, "Nothing found in 2 models.\n")


@pytest.mark.parametrize("option", ["--format=github", "--format=sarif", "--fix", "--diff"])
def test_statistics_refuse_what_they_would_hide(checkout, tokcat, catalog, option):
    result = tokcat("check", "./", "--statistics", option)
    assert (result.exit_code, result.stdout) == (2, "")
    assert "--statistics" in result.stderr
    with pytest.raises(UsageError, match="statistics"):
        catalog.check("./", statistics=True, fix=True)


def test_a_long_table_opens_with_counts_and_absent_files_come_last(crowded, tokcat):
    table = tokcat("check", "./").stdout
    assert table.split()[:4] == ["severity", "rule", "findings", "models"]
    assert re.findall(r"^error (\S+)  ", table, re.MULTILINE) == [
        *["invalid-side"] * 2,
        "lfs-pointer",
        "vocabulary-missing",
    ]
    assert tokcat("check", "./models").stdout.startswith("error invalid-side  a")


def test_absent_files_take_one_annotation_each_of_the_first_ten(crowded, tokcat):
    for number in range(6):
        write_model(crowded / f"models/c{number}", padding_side="up")
    result = tokcat("check", "./", "--format", "github")
    rules = re.findall(r"^::error title=tokcat \((.*?)\)", result.stdout, re.MULTILINE)
    assert rules[:10] == ["invalid-side", "lfs-pointer", "vocabulary-missing"] + [rules[0]] * 7
    assert len(rules) == 32
    assert "only the first 10" in result.stderr


def test_the_verdict_comes_first_and_follows_the_exit_status(checkout, tokcat):
    assert report(tokcat).startswith("## Tokenizer check failed\n\n2 errors and 2 info findings")
    assert report(tokcat, "--ignore", "error").startswith("## Tokenizer check passed\n")
    assert report(tokcat, "--fail-on", "never").startswith("## Tokenizer check\n")
    assert "Would fix" in report(tokcat, "--diff", "--unsafe-fixes")
    assert "Accepted 4 findings" in report(tokcat, "--write-baseline", "accepted.json")
    assert report(tokcat, "--baseline", "accepted.json") == (
        "## Tokenizer check passed\n\n"
        "Nothing new in 2 models. The baseline accepts 4 findings, listed in `accepted.json`.\n"
    )


@pytest.mark.parametrize("text", HOSTILE)
def test_hostile_text_stays_text_in_a_report(checkout, tokcat, text):
    name = text.replace("/", "_")
    write_model(checkout / "odd" / name, padding_side=text, pad_token=text.replace(" ", ""))
    blocks = MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(report(tokcat))
    inline = [child for block in blocks for child in block.children or ()]
    assert {child.type for child in inline} == {"text", "code_inline"}
    spans = [child.content for child in inline if child.type == "code_inline"]
    assert f"odd/{name.encode('unicode_escape').decode()}".replace("\\\\", "\\") in spans
    prose = " ".join(child.content for child in inline if child.type == "text")
    assert not re.search(r"[]<>@#$|`*_~&[]|:\w|www\.|GH-|[0-9a-f]{7}", prose)
    for block in blocks:
        if block.type == "html_block":
            assert re.fullmatch(r"</details>\n|<details>\n<summary>[\w <>/:-]*\n", block.content)


def test_a_report_that_is_too_long_loses_its_mildest_findings(checkout, tokcat):
    for number in range(40):
        write_model(
            checkout / f"{number}{'é' * 100}" / ("é" * 100) / ("é" * 100) / ("é" * 100),
            padding_side=f"up{number}",
            pad_token="</s>",
        )
    text = report(tokcat, "--limit", "0")
    assert 50_000 < len(text.encode()) <= 65_536
    assert all(f'"up{number}"' in text for number in range(40))
    left_out = re.search(r"leave out (\d+) info findings, to fit GitHub's size limit", text)
    assert int(left_out[1]) + text.count("The pad and eos tokens") == 42
    assert text.count("<details>") == text.count("</details>") == 2
    assert "41 errors and 42 info findings, because of" in report(tokcat, "--limit", "1")


def test_a_report_has_the_findings_about_data(checkout, tokcat):
    pytest.importorskip("transformers")
    write_model(checkout / "sound")
    Path("@d.jsonl").write_text('{"text": "a"}\n{broken\n')
    text = tokcat("check", "./sound", "--data", "@d.jsonl", "--format", "markdown").stdout
    assert "Checked 2 rows of `@d.jsonl`" in text
    assert "<summary>error <code>data-row-broken</code>" in text
