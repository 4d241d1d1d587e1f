from salesdesk.evaluation import exam
from tests.connectors.models.ollama import ollama  # noqa: F401


def test_a_real_small_model_registers_and_fails_the_exam(salesdesk, ollama, soak, monkeypatch):  # noqa: F811
    """A case takes it half a minute, so without --soak it sits only the first, a plain one, and over one wire.

    `test_real_ollama.py` tries both wires in any case.
    """
    if not soak:
        monkeypatch.setattr(exam, "MOST_MISSES", 0)
    for wire in ("openai", "anthropic") if soak else ("openai",):
        salesdesk("models", "add", wire, "--url", ollama.url, "--model", ollama.model, "--wire", wire, "--no-exam")
        salesdesk("models", "set", wire, "patience=900")
        examined = salesdesk("models", "exam", wire, "--json")
        assert (examined["wire"], examined["may_write"]) == (wire, False)
        assert (examined["exam"]["passed"], examined["exam"]["right"]) == (False, 0)
