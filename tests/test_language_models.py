"""Chat data, and the examples for language models. Those that need TRL or transformers are skipped without them."""

import json
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from math import exp

import pytest

import polyagent
from examples import endpoint_policy

DATA_SETS = [["--config", "school"], ["--config", "wide"], ["--notation", "prefix"], ["--goal", "factored"]]


@pytest.mark.parametrize("options", DATA_SETS, ids=" ".join)
def test_a_chat_completion_earns_both_rewards_in_full(cli, options):
    rows = [json.loads(line) for line in cli("generate", "--format", "chat", "--count", 30, *options).out.splitlines()]
    columns = {name: [row[name] for row in rows] for name in ("problem", "notation", "goal")}
    completions = [row["completion"] for row in rows]
    assert polyagent.trl_reward(completions, **columns) == polyagent.trl_step_reward(completions, **columns) == [1] * 30
    assert all(row["prompt"][0]["role"] == "user" and row["problem"] in row["prompt"][0]["content"] for row in rows)


def test_right_working_earns_a_part_of_the_step_reward():
    completions = ["x^2 + 3x + 2x + 6", "x^2 + 6", "x^2 + 6"]
    assert polyagent.trl_step_reward(completions, ["(x+2)(x+3)", "(x+2)(x+3)", None]) == [0.5, 0, None]


def test_out_writes_a_file_and_loses_none(cli, tmp_path):
    options = ["generate", "--count", 2, "--out", out := tmp_path / "data.jsonl"]
    assert cli(*options) == (0, f"Wrote {out}.\n", "")
    assert (written := out.read_text()) == cli(*options[:3]).out
    assert "--overwrite" in cli(*options, "--seed", 1).err
    assert cli(*options, "--overwrite", "--config", "easy", "--notation", "prefix").status == 2
    assert out.read_text() == written
    assert cli(*options, "--overwrite", "--seed", 1).status == 0 and out.read_text() != written


class Endpoint(BaseHTTPRequestHandler):
    """It knows the answer when the problem has no bracket."""

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.seen.append((self.path, self.headers["Authorization"], body["model"]))
        problem = re.search(": (.*)", body["messages"][0]["content"])[1]
        answer = "1" if "(" in problem else polyagent.prove(problem, policy="rules").result
        choice = {"message": {"content": f"\\boxed{{{answer}}}"}, "logprobs": {"content": [{"logprob": -0.1}] * 3}}
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps({"choices": [choice]}).encode())

    def log_message(self, *_):
        pass


def test_the_endpoint_example(monkeypatch):
    monkeypatch.setenv("ENDPOINT_KEY", "secret")
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.seen = []
        threading.Thread(target=server.serve_forever, daemon=True).start()
        policy = endpoint_policy.policy_of(f"http://127.0.0.1:{server.server_port}/v1/", "tiny")
        report = polyagent.evaluate(policy, problems=["x + x", "2(x+1)", "x + x"], score_on="answers", records=True)
        server.shutdown()
    assert [row["right"] for row in report.records] == [True, False, True]
    assert report.records[0]["probability"] == pytest.approx(exp(-0.3))
    assert server.seen == [("/v1/chat/completions", "Bearer secret", "tiny")] * 2


@pytest.fixture(scope="module")
def tiny_model(tmp_path_factory):
    """A chat model with random weights and a token for each character, so that nothing is downloaded."""
    transformers, tokenizers = pytest.importorskip("transformers"), pytest.importorskip("tokenizers")
    vocabulary = {token: number for number, token in enumerate(["<end>", "\n", *map(chr, range(32, 127))])}
    tokenizer = transformers.PreTrainedTokenizerFast(
        tokenizer_object=tokenizers.Tokenizer(tokenizers.models.BPE(vocabulary, [])),
        chat_template="{% for message in messages %}{{ message['content'] }}<end>{% endfor %}",
        **dict.fromkeys(("eos_token", "pad_token"), "<end>"),
    )
    sizes = {"hidden_size": 16, "intermediate_size": 16, "num_hidden_layers": 1, "num_attention_heads": 1}
    transformers.set_seed(0)
    model = transformers.LlamaForCausalLM(transformers.LlamaConfig(vocab_size=len(vocabulary), eos_token_id=0, **sizes))
    folder = tmp_path_factory.mktemp("model")
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    return str(folder)


def test_the_hugging_face_example(tiny_model):
    from examples.hugging_face_policy import policy_of

    policy, prompts = policy_of(tiny_model, new_tokens=3), ["x", "a longer prompt"]
    together, apart = policy.complete(prompts), [policy.complete([prompt])[0] for prompt in prompts]
    assert together == [(text, pytest.approx(score, abs=1e-4)) for text, score in apart]
    (cell,) = polyagent.evaluate(policy, configs=["easy"], proofs=3, score_on="answers").figures
    assert (cell["full_proof_accuracy"], cell["sure_rate"]) == (0, 0)


def test_the_trl_example_takes_chat_data_as_it_is(cli, tiny_model, tmp_path, monkeypatch):
    pytest.importorskip("trl")
    from examples.train_with_trl import train

    monkeypatch.setattr("datasets.config.HF_DATASETS_CACHE", tmp_path)
    cli("generate", "--config", "easy", "--format", "chat", "--count", 8, "--out", tmp_path / "easy.jsonl")
    logged = train(str(tmp_path / "easy.jsonl"), tiny_model, steps=1, out=str(tmp_path / "run")).state.log_history[0]
    assert logged["rewards/trl_reward/mean"] == logged["rewards/trl_step_reward/mean"] == 0
