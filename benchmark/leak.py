"""``python -m benchmark.leak``"""

from multiorder import command


def main(suite: str = "second-order-synthetic") -> None:
    """Measure how much first-order motion each modulation leaks."""
    from benchmark.lab.gradient_detector import audit
    from benchmark.suites.frame_folders import probed_suite

    print(audit(probed_suite(suite)))


if __name__ == "__main__":
    command.run(main)
