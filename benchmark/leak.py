"""``python -m benchmark.leak``"""

from generators import command


def main(suite: str = "second-order-synthetic") -> None:
    """Measure how much first-order motion each modulation leaks."""
    from benchmark.clip_export import probed_suite
    from benchmark.leak_audit import audit

    print(audit(probed_suite(suite)))


if __name__ == "__main__":
    command.run(main)
