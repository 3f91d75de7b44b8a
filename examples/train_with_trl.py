"""A few steps of supervised training, and then of GRPO with our rewards. It needs `pip install trl`.

    polyagent generate --config easy --format chat --out easy.jsonl
    python examples/train_with_trl.py easy.jsonl HuggingFaceTB/SmolLM2-135M-Instruct

The budgets suit a CPU, and only show that it works. The result is written to runs/trl.
"""

import sys

import torch
from datasets import load_dataset
from trl import GRPOConfig, GRPOTrainer, SFTConfig, SFTTrainer

import polyagent


def train(data_file: str, model: str, steps: int = 10, out: str = "runs/trl") -> GRPOTrainer:
    data = load_dataset("json", data_files=data_file, split="train")
    shared = {"output_dir": out, "max_steps": steps, "logging_steps": 1, "save_strategy": "no", "report_to": "none"}
    shared |= {"use_cpu": not torch.cuda.is_available(), "bf16": False}

    supervised = SFTTrainer(model, SFTConfig(learning_rate=2e-4, **shared), train_dataset=data)
    supervised.train()
    supervised.save_model()

    settings = GRPOConfig(num_generations=4, max_completion_length=64, learning_rate=1e-5, **shared)
    reinforced = GRPOTrainer(out, [polyagent.trl_reward, polyagent.trl_step_reward], settings, train_dataset=data)
    reinforced.train()
    reinforced.save_model()
    return reinforced


if __name__ == "__main__":
    train(*sys.argv[1:])
