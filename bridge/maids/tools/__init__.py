"""Commands on their way to a game, and the tools that a model is offered."""
