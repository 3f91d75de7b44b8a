"""Rewards for a language model, on made-up completions:

    python examples/score_completions.py

`train_with_trl.py` uses them in training.
"""

import polyagent

PROBLEM = "(x+2)(x+3) + 4x"
COMPLETIONS = [
    "(x^2+2x+3x+6) + 4x\n(x^2+5x+6) + 4x\nThe answer is \\boxed{x^2+9x+6}.",
    "(x^2+2x+3x+6) + 4x\nThe answer is x^2+8x+6.",
    "expand((x+2)(x+3) + 4x)",
]

if __name__ == "__main__":
    rewards = polyagent.trl_reward(completions=COMPLETIONS, problem=[PROBLEM] * len(COMPLETIONS))
    for completion, reward in zip(COMPLETIONS, rewards, strict=True):
        steps = [round(step.reward, 2) for step in polyagent.step_rewards(PROBLEM, completion)]
        print(f"reward {reward}, steps {steps}: {completion.splitlines()[-1]}")
