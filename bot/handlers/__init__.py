"""One folder a feature, each with its routers and screens."""
