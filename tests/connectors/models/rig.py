from connectors.models import ModelServers
from salesdesk.records.models import Abilities, LanguageModel, Prompt, Said, Tool
from salesdesk.words import Words

ABLE = Abilities(schemas=True, tools=True, reasoning=True)
SHAPE = {
    "type": "object",
    "properties": {"amount": {"type": ["integer", "null"], "minimum": 0}, "quote": {"type": "string"}},
    "required": ["amount", "quote"],
    "additionalProperties": False,
}
FIND = Tool(name="find", description="Finds a deal.", parameters={"type": "object", "properties": {}})
MAIL = Said(role="user", text="420万円でお願いします。")


def model_at(server, **changes):
    given = {"name": "main", "url": server.url, "model": "m-1", "wire": server.wire, "secret_env": "MODEL_KEY"}
    return LanguageModel(**given | {"abilities": ABLE} | changes)


def prompt(**changes):
    return Prompt(**{"system": "Read the mail.", "turns": (MAIL,)} | changes)


def ask(server, *script, model=None, local_only=False, **changes):
    server.script += script
    return ModelServers("w").ask(model or model_at(server), prompt(**changes), local_only=local_only)


def register(server, *, key=None, local_only=False, **changes):
    given = model_at(server, **{"wire": None, "abilities": Abilities()} | changes)
    return ModelServers("w").register(given, key=key, local_only=local_only)


def cause(note):
    """Shows too that the note has the values that its sentence needs."""
    assert Words("en").note(note) != Words("ja").note(note)
    return note.key.removeprefix("model_server.")
