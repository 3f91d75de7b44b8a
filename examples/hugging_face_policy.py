"""A Hugging Face model in the benchmark. It needs `pip install transformers`.

python examples/hugging_face_policy.py HuggingFaceTB/SmolLM2-135M-Instruct
"""

import sys

from transformers import AutoModelForCausalLM, AutoTokenizer

import polyagent

PROMPTS_IN_A_BATCH = 16


def plain_prompt(problem: str) -> str:
    """The smallest models only repeat our usual prompt. They do better with this one, and without the times signs."""
    return f"Simplify the expression {problem.replace('*', '')}. Put the final answer in \\boxed{{}}."


def policy_of(name: str, new_tokens: int = 96) -> polyagent.TextPolicy:
    """`name` is that of a chat model on the hub, or a folder."""
    tokenizer = AutoTokenizer.from_pretrained(name, padding_side="left")
    model = AutoModelForCausalLM.from_pretrained(name, dtype="float32")

    def complete_batch(prompts: list[str]) -> list[tuple[str, float]]:
        chats = [[{"role": "user", "content": prompt}] for prompt in prompts]
        given = tokenizer.apply_chat_template(chats, add_generation_prompt=True, padding=True, return_tensors="pt")
        made = model.generate(
            **given, max_new_tokens=new_tokens, do_sample=False, output_scores=True, return_dict_in_generate=True
        )
        written = made.sequences[:, given["input_ids"].shape[1] :]
        scores = model.compute_transition_scores(made.sequences, made.scores, normalize_logits=True)
        # What follows the end of a completion is padding, and must not count towards its probability.
        is_end = written == tokenizer.eos_token_id
        totals = scores.masked_fill(is_end.cumsum(1) > is_end, 0).sum(1)
        return list(zip(tokenizer.batch_decode(written, skip_special_tokens=True), totals.tolist(), strict=True))

    def complete(prompts: list[str]) -> list[tuple[str, float]]:
        starts = range(0, len(prompts), PROMPTS_IN_A_BATCH)
        return [found for start in starts for found in complete_batch(prompts[start : start + PROMPTS_IN_A_BATCH])]

    return polyagent.TextPolicy(complete, plain_prompt, name=name)


if __name__ == "__main__":
    print(polyagent.evaluate(policy_of(sys.argv[1]), configs=["easy"], proofs=100, score_on="answers"))
