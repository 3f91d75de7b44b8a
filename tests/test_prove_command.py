import io
import json
import subprocess
import sys

import pytest
from helpers import EXAMPLE

import polyagent.cli


def test_the_trace_of_the_example(cli):
    status, out, err = cli("prove", EXAMPLE)
    assert (status, err) == (0, "") and "\x1b" not in out
    assert out.count("✓ by the policy and calculator, first try, confidence ≥") == 2 and out.index(
        "MulStep"
    ) < out.index("SumStep")
    assert out.splitlines()[-1] == "Result  20*x^5 + 16*x^3 + 12*x"


@pytest.mark.parametrize(
    ("arguments", "status", "text"),
    [
        (["-2v+3"], 0, "Result  -2*v + 3"),
        (["--x"], 0, "Result  x"),
        (["--granularity", "coarse", "-h^2(h+1)(h+2)"], 0, "1 verified step,"),
        (["(a+b)^2 = a^2+2ab+b^2"], 0, "Both sides  a^2 + 2*a*b + b^2"),
        (["-x=x"], 1, "At x = 1 the left side is -1 and the right side is 1."),
        (["price(qty+1)", "--vars", "price,qty"], 0, "Result  price*qty + price"),
        (["[b]x"], 0, "Result  b*x"),
        (["x + 1/2x"], 2, "error: this has two readings: write (1/2)*x or 1/(2*x)\n  x + 1/2x\n         ^\n"),
        (["[red]\x1b[2J:smile:"], 2, "[red]?[2J:smile:"),
        (["x", "--bem", "3"], 2, "no such option"),
        (["--verbos"], 2, "no such option"),
        (["x", "+", "1"], 2, "in quotes"),
        ([], 2, "one expression"),
        (["x", "--beam", "0"], 2, "beam must be"),
        (["x", "--checkpoint", "nowhere"], 2, "no checkpoint 'nowhere'"),
        (["x+x", "--device", "cuda:99"], 2, "no device"),
        (["--file", "nowhere.txt"], 2, "nowhere.txt"),
    ],
)
def test_statuses_and_messages(cli, arguments, status, text):
    outcome = cli("prove", *arguments)
    assert outcome.status == status and text in (outcome.err if status == 2 else outcome.out)


def test_a_huge_trace_is_wrapped_and_shortened_but_its_result_is_whole(cli):
    out = cli("prove", "+".join(f"(x{i}+1)(y-{i})" for i in range(2, 40))).out
    assert max(map(len, out.splitlines())) <= 80 and len(out.splitlines()) < 300 and "more verified steps" in out
    assert "…" not in out.partition("Result")[2] and "x39" in out.partition("Result")[2]


def test_random_weights_fall_back_visibly_or_fail(cli, random_checkpoint):
    status, out, _ = cli("prove", EXAMPLE, "--checkpoint", random_checkpoint, "--verbose")
    assert status == 0 and out.count("by the exact rules (fallback)") == 2 and "✗ malformed" in out
    status, out, _ = cli("prove", EXAMPLE, "--checkpoint", random_checkpoint, "--policy-only")
    assert status == 1 and "Not proved" in out


def test_a_file_goes_on_after_a_bad_line(cli, tmp_path):
    path = tmp_path / "sheet.txt"
    path.write_bytes("\ufeff# Sheet 1\r\n1. (x+1)²\r\n\r\n2. 1/x\r\n3. x = 2x\r\n".encode() + b"4. \xff\r\n5. y+y")
    status, out, _ = cli("prove", "--file", path, "--json")
    records = [json.loads(line) for line in out.splitlines()]
    assert status == 2 and [record["line"] for record in records] == [2, 4, 5, 6, 7]
    assert [record.get("verified") for record in records] == [True, None, False, None, True]
    assert records[0]["result"] == "x^2 + 2*x + 1" and records[1]["input"] == "1/x" and "UTF-8" in records[3]["error"]
    status, out, err = cli("prove", "--file", path)
    assert "line 4: not a polynomial" in err and out.endswith("2 proved, 1 false or not proved, 2 unread.\n")


def test_an_expression_is_not_matched_against_file_names_on_windows(monkeypatch):
    passed = {}
    monkeypatch.setattr(polyagent.cli, "application", lambda names: lambda **options: passed.update(options))
    polyagent.cli.run()
    assert passed["windows_expand_args"] is False


def test_json_from_standard_input(cli, monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(EXAMPLE.encode())))
    status, out, _ = cli("prove", "--file", "-", "--json")
    record = json.loads(out)
    assert status == 0 and (record["version"], record["input"], record["granularity"]) == (1, EXAMPLE, "worked")
    assert record["steps"][0].pop("confidence") > 5
    assert record["steps"][0] == {
        "rule": "MulStep",
        "site": [0, 0],
        "before": "4*x^2*(5*x^3 + 4*x)",
        "after": "20*x^5 + 16*x^3",
        "by": "policy",
        "confidence_is_bound": True,
        "sure": True,
        "retries": 0,
        "aids": ["calculator"],
    }


@pytest.mark.parametrize(("arguments", "status"), [(["--help"], 0), (["prove", "x + 7^(7^(7^7))"], 2)])
def test_help_and_bad_input_need_no_torch(arguments, status):
    done = subprocess.run(
        [sys.executable, "-X", "importtime", "-m", "polyagent", *arguments], capture_output=True, text=True
    )
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert done.returncode == status and "typer" in imported and "torch" not in imported
