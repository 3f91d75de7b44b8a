"""How a state becomes calls to the network, and the network's answers a step."""
