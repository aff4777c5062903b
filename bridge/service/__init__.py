"""The façade behind every front door. All rules about who may see and do what are in here."""
