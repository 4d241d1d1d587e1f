"""A model that plays its turns. Each is a call, a list of calls, a text, a reply, or a function of the prompt."""

from salesdesk.records.models import Abilities, LanguageModel, Reply, ToolCall
from tests.models.scripted import PASSED, Scripted

MODEL = LanguageModel(name="able", url="https://models.example/v1", model="any", wire="openai")


def call(tool, /, **arguments):
    return tool, arguments


def finish(answer="", *evidence):
    return call("finish", answer=answer, evidence=[{"source": source, "quote": quote} for source, quote in evidence])


class Actor(Scripted):
    def __init__(self, *turns, cost=0):
        super().__init__()
        self.turns, self.cost = turns, cost

    def ask(self, model, prompt, *, local_only):
        self.asked.append(prompt)
        number = sum(turn.role == "assistant" for turn in prompt.turns)
        turn = self.turns[min(number, len(self.turns) - 1)]
        turn = turn(prompt) if callable(turn) else turn
        if isinstance(turn, Reply | str):
            return Reply(text=turn) if isinstance(turn, str) else turn
        calls = enumerate(turn if isinstance(turn, list) else [turn])
        made = (ToolCall(id=f"c{number}_{n}", name=name, arguments=given) for n, (name, given) in calls)
        return Reply(tool_calls=tuple(made), cost=self.cost)

    @property
    def results(self):
        return [turn.text for turn in self.asked[-1].turns if turn.role == "tool"]

    @property
    def shown(self):
        return "\n".join(prompt.model_dump_json() for prompt in self.asked)


def cast(office, *turns, **manner):
    actor = Actor(*turns, **manner)
    office.restart(models=lambda workspace: actor)
    office.store.models.save(MODEL.model_copy(update={"abilities": Abilities(tools=True), "exam": PASSED}))
    office.desk.models.use(MODEL.name, ["agent"])
    return actor
