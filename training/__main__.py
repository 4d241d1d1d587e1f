"""`python -m training` retrains the classifier; `--compare` measures it against an encoder instead."""

import argparse

from salesdesk.grammar.vocabulary import COMMON_WORDS
from salesdesk.reading.classifier import HEADS, WEIGHTS
from training import linear, report
from training.corpus import common_words, read_corpus


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("--compare", action="store_true", help="download the encoder and compare; save nothing")
    parser.add_argument("--faults", action="store_true", help="list examples whose label the model confidently rejects")
    options = parser.parse_args()
    messages = read_corpus()
    examples = linear.examples_of(messages)
    print(f"{len(messages):,} messages:", ", ".join(f"{len(e.features):,} for {h}" for h, e in examples.items()))
    if options.compare:
        from training.encoder import compare

        compare(examples)
        return
    arrays, chances = {}, {}
    for head in HEADS:
        each = examples.get(head) or linear.whole_messages(examples, chances)
        trained, chances[head] = linear.train(each)
        arrays |= trained
        for describe in (report.summary, report.by_label, report.calibration):
            print(describe(each, chances[head]))
        if options.faults and head in examples:
            print(*report.faults(each, chances[head]), sep="\n")
    linear.save(arrays, WEIGHTS)
    COMMON_WORDS.write_text("\n".join(common_words(messages)) + "\n", encoding="utf-8", newline="")
    print(f"{WEIGHTS.name}: {WEIGHTS.stat().st_size // 1024:,} KB")


if __name__ == "__main__":
    main()
