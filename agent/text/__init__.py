"""Language models as policies: prompts go out, and text comes back."""
