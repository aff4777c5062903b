"""What every other part stands on: errors, text, the config, the store, and the methods' declarations."""
