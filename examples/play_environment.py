"""One episode of the environment: a refused action, then the exact rules' own.

python examples/play_environment.py
"""

import gymnasium

if __name__ == "__main__":
    env = gymnasium.make("polyagent.env:polyagent/Rewrite-v0", config="small-coeff", variables=2)
    observation, info = env.reset(seed=0)
    print(observation)
    action, terminated = "SumStep 0,0: 42", False
    while not terminated:
        observation, reward, terminated, truncated, info = env.step(action)
        print(f"{action}\n    {info['reason'] or observation}    reward {reward}")
        action = env.get_wrapper_attr("expert_action")()
