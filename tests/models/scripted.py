"""A model that answers from a script, behind the real gateway."""

import re
from datetime import UTC, datetime

from salesdesk.app import built_in_judges
from salesdesk.records.base import note
from salesdesk.records.models import Exam, Reply, estimate_tokens

PASSED = Exam(at=datetime(2027, 1, 1, tzinfo=UTC), edition="", passed=True, cases=1, right=1, wrong_writes=0)
DOWN = Reply(problem=note("accounts.unreachable", host="the model"), passing=True)


def claim(kind, value, *quotes, deal=1, sure=True, **more):
    return {"kind": kind, "value": value, "quotes": list(quotes), "deal": deal, "sure": sure} | more


class Scripted:
    """`claims`, `summary` and `letter` answer a reading, and `verdict` each proposal, unless `instead` does."""

    def __init__(self):
        self.claims, self.summary, self.letter, self.verdict = [], None, None, "right"
        self.instead = lambda model, prompt: None
        self.asked = []

    def register(self, model, *, key, local_only):
        return model.model_copy(update={"wire": "openai"}), []

    def ask(self, model, prompt, *, local_only):
        self.asked.append((model.name, prompt))
        if reply := self.instead(model, prompt):
            return reply
        text = prompt.turns[0].text
        proposed = re.findall(r"^(\d+)\. ", text.rpartition("\nProposed:")[2], re.M)
        verdicts = [{"n": int(n), "verdict": self.verdict, "why": "It is only a wish."} for n in proposed]
        answers = {"claims": self.claims, "summary": self.summary, "letter": self.letter, "verdicts": verdicts}
        value = {name: answers[name] for name in prompt.shape["properties"]}
        return Reply(value=value, input_tokens=estimate_tokens(prompt.system + text), output_tokens=100)

    def is_local(self, model):
        return "127.0.0.1" in model.url

    def forget(self, model):
        pass

    def close(self):
        pass

    def texts(self, field):
        """All that was sent in the calls that asked for this."""
        prompts = (prompt for _, prompt in self.asked if field in prompt.shape["properties"])
        return [f"{prompt.system}\n{prompt.turns[0].text}" for prompt in prompts]


async def register(office, name="able", *, exam=PASSED, url="https://models.example/v1", jobs=None, **settings):
    card = await office.desk.models.add(name, url=url, model="any", settings=settings)
    office.store.models.save(card.model.model_copy(update={"exam": exam}))
    office.desk.models.use(name, *([jobs] if jobs else []))


async def with_model(office):
    office.model = Scripted()
    office.restart(judges=built_in_judges, models=lambda workspace: office.model)
    await register(office, input_price="2", output_price="10")
    return office
