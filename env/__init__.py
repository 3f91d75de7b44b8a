"""Problems, the exact rules, and the Gymnasium environment, which importing this package registers."""

import gymnasium

gymnasium.register("polyagent/Rewrite-v0", entry_point="polyagent.env.rewrite:RewriteEnv", max_episode_steps=200)
