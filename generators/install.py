"""``python -m generators.install``"""

from multiorder import command


def main() -> None:
    """Install Blender and Kubric now, which the first render would otherwise do, and print their Python."""
    from generators.scenes import environment

    print(environment.interpreter())


if __name__ == "__main__":
    command.run(main)
