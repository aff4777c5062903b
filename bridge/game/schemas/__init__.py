"""Tools' JSON Schemas: the ones that models are shown, and the checks of what models send. No I/O."""
