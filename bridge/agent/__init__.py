"""What a model reads and writes: pure functions from state to text, and from arguments to commands."""
