"""The part of a completion that a model means to be read."""

import re

# What opens a model's thinking, and what closes it.
_THINKING = {
    r"<(?:\w{1,9}:)?(?:think|thinking|thought|reasoning|scratchpad)>": (
        r"</(?:\w{1,9}:)?(?:think|thinking|thought|reasoning|scratchpad)>"
    ),
    r"\[think\]": r"\[/think\]",
    r"◁think▷": r"◁/think▷",
    r"<\|(?:begin_of_thought|start_thinking)\|>": r"<\|(?:end_of_thought|end_thinking)\|>",
    r"<\|channel\|> ?(?:analysis|commentary)": r"<\|channel\|> ?final",
    r"\Aanalysis(?=\w)": r"assistantfinal",  # the same, decoded without its special tokens
    r"<\|channel>thought": r"<channel\|>",
}
_BOUNDARY = re.compile(f"(?:{'|'.join(_THINKING)})|({'|'.join(_THINKING.values())})", re.IGNORECASE)


def without_thinking(completion: str) -> str:
    """The completion with its thinking removed.

    Thinking that is never closed runs to the end. If it is closed before it is opened, the prompt must have opened it.
    """
    before, *pieces = _BOUNDARY.split(completion)
    closings, texts = pieces[::2], pieces[1::2]
    after_closings = [text for closing, text in zip(closings, texts, strict=True) if closing]
    return "\n".join(after_closings if closings and closings[0] else [before, *after_closings])
