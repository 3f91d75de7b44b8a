"""Problems, the exact rules, and the Gymnasium environment, which importing this package registers."""

import sys


def register() -> None:
    import gymnasium

    if (name := "polyagent/Rewrite-v0") not in gymnasium.registry:
        gymnasium.register(name, entry_point="polyagent.env.rewrite:RewriteEnv", max_episode_steps=200)


# The commands never make the environment, and importing Gymnasium would add a third to their start-up.
if "gymnasium" in sys.modules or "polyagent.cli" not in sys.modules:
    register()
