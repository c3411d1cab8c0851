"""The ``multiorder`` command, whose subcommands are the commands of every package."""

from pkgutil import resolve_name

from multiorder import command

# Named as text, since this package lies below those that it starts, and imports none of them.
COMMANDS = {
    "generate": "generators.__main__:main",
    "preview": "generators.preview:main",
    "install": "generators.install:main",
    "train": "model.train:main",
    "predict": "model.predict:main",
    "segment": "model.segment:main",
    "fetch": "benchmark.fetch:main",
    "score": "benchmark.score:main",
    "export": "benchmark.export:main",
    "leak": "benchmark.leak:main",
    "materials": "benchmark.materials:main",
    "physiology": "benchmark.physiology:main",
    "psychophysics": "benchmark.psychophysics:main",
    "channels": "benchmark.channels:main",
    "sweep": "benchmark.sweep:main",
    "experiment": "benchmark.experiment:main",
}


def main() -> None:
    """Run the subcommand that the arguments name."""
    app = command.application(help="First- and second-order motion: generators, a V1-MT model, and a benchmark.")
    for name, function in COMMANDS.items():
        # Given the first line itself, the help wraps it, and does not cut it short.
        app.command(name, short_help=resolve_name(function).__doc__.partition("\n")[0])(resolve_name(function))
    app.add_typer(resolve_name("leaderboard.__main__:app"), name="leaderboard")
    command.run(app)


if __name__ == "__main__":
    main()
