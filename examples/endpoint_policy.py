"""A model behind an OpenAI-compatible endpoint, such as vLLM's, in the benchmark. It needs no other package.

    python examples/endpoint_policy.py http://localhost:8000/v1 MODEL

If the endpoint needs a key, put it in the variable ENDPOINT_KEY.
"""

import json
import os
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import polyagent

REQUESTS_AT_A_TIME = 8
WAITS = (1, 4, 16, 60)  # seconds before each new try, when the endpoint is busy


def reply_to(request: Request, waits: tuple[int, ...] = WAITS) -> dict:
    try:
        with urlopen(request, timeout=600) as response:
            return json.load(response)
    except HTTPError as error:
        if error.code not in (429, 502, 503) or not waits:
            raise RuntimeError(f"the endpoint answered {error.code}: {error.read()[:500]!r}") from None
    time.sleep(waits[0])
    return reply_to(request, waits[1:])


def policy_of(url: str, model: str) -> polyagent.TextPolicy:
    @cache  # so that if one request fails, a second run with this policy repeats none of the others
    def complete_one(prompt: str) -> tuple[str, float | None]:
        body = {"model": model, "messages": [{"role": "user", "content": prompt}], "temperature": 0, "logprobs": True}
        request = Request(f"{url.rstrip('/')}/chat/completions", json.dumps(body).encode())
        request.add_header("Content-Type", "application/json")
        if key := os.environ.get("ENDPOINT_KEY"):
            request.add_unredirected_header("Authorization", f"Bearer {key}")
        choice = reply_to(request)["choices"][0]
        tokens = (choice.get("logprobs") or {}).get("content")  # not every endpoint gives them
        return choice["message"]["content"] or "", sum(token["logprob"] for token in tokens) if tokens else None

    def complete(prompts: list[str]) -> list[tuple[str, float | None]]:
        with ThreadPoolExecutor(REQUESTS_AT_A_TIME) as pool:
            return list(pool.map(complete_one, prompts))

    return polyagent.TextPolicy(complete, name=model)


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    print(polyagent.evaluate(policy_of(*sys.argv[1:]), configs=["school"], proofs=20))
