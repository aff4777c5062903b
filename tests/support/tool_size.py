import json


def characters_in_a_request(tools):
    """As a host sends them to an OpenAI-style provider. MCP's hints stay with the host."""
    functions = [{key: tool[key] for key in ("name", "description", "parameters")} for tool in tools]
    return len(json.dumps([{"type": "function", "function": each} for each in functions], ensure_ascii=False))
