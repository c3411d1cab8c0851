"""``python -m benchmark.fit``"""

from multiorder import command


def main() -> None:
    """For maintainers: fit the numbers of the model observer to half of the observers, and replace the shipped ones."""
    import json
    from dataclasses import asdict

    import model
    from benchmark.lab.observer_fit import fit, record
    from model.inference.observer import NUMBERS
    from multiorder import atomic

    mechanisms, score = fit(record(model.load("ours")))
    atomic.write_text(NUMBERS, json.dumps(asdict(mechanisms)) + "\n")
    print(f"{mechanisms}: likeness {score:.3f} on the observers that it was fitted to")


if __name__ == "__main__":
    command.run(main)
