"""The commands and their arguments. Each imports what it needs, which keeps `--help` quick."""

import json
from contextlib import suppress
from pathlib import Path
from typing import Annotated, Any

import typer
from typer.core import TyperCommand

from reportgen.cli.terminal import reporting_errors, tell
from reportgen.errors import ReportgenError
from reportgen.progress import progress_bar
from reportgen.version import VERSION

app = typer.Typer(
    add_completion=False, no_args_is_help=True, rich_markup_mode=None, pretty_exceptions_enable=False
)

Debug = Annotated[bool, typer.Option("--debug", help="Show the traceback of an error.")]
Data = Annotated[
    str | None, typer.Option(metavar="PATH", help="Predictions to use in place of the config's.")
]
Settings = Annotated[
    list[str] | None, typer.Option("--set", metavar="KEY=VALUE", help="Change one key of the config.")
]
Config = Annotated[Path, typer.Argument(metavar="CONFIG")]
_MOST_DIFFERENCES = 20


@app.callback(invoke_without_command=True)
def _options(
    context: typer.Context,
    version: Annotated[bool, typer.Option("--version", help="Show the version.")] = False,
    debug: Debug = False,
) -> None:
    """Turn a file of model predictions and a short YAML config into an evaluation report.

    Exit codes: 0, passed; 1, a gate failed; 2, the command, config or data is wrong; 3, anything else.
    """
    context.default_map = {name: {"debug": debug} for name in ("run", "init", "check", "demo", "verify")}
    if version:
        tell(f"reportgen {VERSION}")
        raise typer.Exit


class _RunCommand(TyperCommand):
    """A mistyped option also keeps a run from judging, so it must not leave the last verdict standing."""

    def parse_args(self, ctx: Any, args: list[str]) -> list[str]:
        try:
            return super().parse_args(ctx, list(args))
        except typer.Exit:  # after --help
            raise
        except Exception:
            with suppress(ReportgenError):  # the usage error is the one to show
                self._withdraw_verdicts(args)
            raise

    def _withdraw_verdicts(self, args: list[str]) -> None:
        from reportgen.cli.planning import Options, expand_patterns
        from reportgen.cli.running import give_up

        padded = [*args, ""]  # the last option may lack its value
        typed = self.make_context("run", padded, resilient_parsing=True, ignore_unknown_options=True).params
        # An unknown option and its value are read as configs too.
        files = [file for file in expand_patterns(map(Path, typed["configs"] or ())) if file.is_file()]
        configs = [file for file in files if file.suffix.lower() in (".yaml", ".yml")] or files[:1]
        if configs:
            options = Options(out=typed["out"] or None, settings=typed["settings"] or ())
            give_up(configs, options, ReportgenError("The command line is wrong."))


@app.command(cls=_RunCommand)
def run(
    configs: Annotated[list[Path], typer.Argument(metavar="CONFIG...")],
    data: Data = None,
    out: Annotated[str | None, typer.Option(metavar="DIR", help="Where to write.")] = None,
    formats: Annotated[
        str | None, typer.Option(metavar="LIST", help="Of html, pdf, docx, md, junit, figures and errors.")
    ] = None,
    settings: Settings = None,
    accept: Annotated[
        bool, typer.Option("--accept", help="Hold later runs to this one, whether it passes or not.")
    ] = False,
    debug: Debug = False,
) -> None:
    """Write the report for each config."""
    with reporting_errors(debug):
        from reportgen.cli.planning import Options, expand_patterns
        from reportgen.cli.running import run_all

        options = Options(
            data=data, out=out, formats=formats, settings=settings or [], accept=accept, debug=debug
        )
        raise typer.Exit(run_all(expand_patterns(configs), options))


@app.command()
def init(
    data: Annotated[str, typer.Argument(metavar="DATA")],
    out: Annotated[Path | None, typer.Option(metavar="CONFIG", help="The file to write.")] = None,
    truth: Annotated[str | None, typer.Option(metavar="COLUMN", help="The column of true values.")] = None,
    debug: Debug = False,
) -> None:
    """Write a commented config for a predictions file."""
    with reporting_errors(debug):
        from reportgen.publish.destination import local_path
        from reportgen.starter import write_starter

        path = write_starter(data, None if out is None else local_path(out, "--out"), truth=truth, tell=tell)
        tell(f"Wrote {path}. Check the guesses marked in it, then: reportgen run {path}")


@app.command()
def check(config: Config, data: Data = None, settings: Settings = None, debug: Debug = False) -> None:
    """Check a config against its data. Writes nothing."""
    with reporting_errors(debug):
        from reportgen import pipeline
        from reportgen.cli.checking import features_found
        from reportgen.cli.outcomes import exclusions
        from reportgen.config import load_config
        from reportgen.publish.destination import output_folder
        from reportgen.record.history import check_not_pinned

        loaded = load_config(config, data=data, overrides=settings or [])
        check_not_pinned(loaded, output_folder(loaded))
        with progress_bar() as progress:
            facts = pipeline.check(loaded, progress)
        tell(f"{config} is valid: {facts.rows.used:,} rows can be used.")
        if loaded.features:
            for line in features_found(facts):
                tell(line)
        for line in exclusions(facts.rows):
            tell(line, error=True)


@app.command()
def demo(
    name: Annotated[
        str, typer.Argument(metavar="[NAME]", help="A wrong name lists the examples.")
    ] = "penguins",
    out: Annotated[Path, typer.Option(metavar="DIR", help="Where to put it.")] = Path("reportgen-demo"),
    debug: Debug = False,
) -> None:
    """Copy a bundled example, and run it."""
    with reporting_errors(debug):
        from reportgen.cli.planning import Options
        from reportgen.cli.running import run_all
        from reportgen.publish.destination import local_path
        from reportgen.starter import copy_example

        config = copy_example(name, local_path(out, "--out"))
        raise typer.Exit(run_all([config], Options(debug=debug)))


@app.command()
def verify(
    config: Config,
    results: Annotated[Path, typer.Argument(metavar="RESULTS_JSON")],
    data: Data = None,
    debug: Debug = False,
) -> None:
    """Say whether stored results still follow from the data. Writes nothing."""
    with reporting_errors(debug):
        from reportgen.verification import verify_results

        with progress_bar() as progress:
            verification = verify_results(config, results, path=data, progress=progress)
        differences = verification.differences
        tell(f"{results} does not match:" if differences else f"{results} matches the data.")
        for difference in differences[:_MOST_DIFFERENCES]:
            tell(f"  {difference}")
        if len(differences) > _MOST_DIFFERENCES:
            tell(f"  and {len(differences) - _MOST_DIFFERENCES:,} more")
        for note in verification.notes:
            tell(note)
        raise typer.Exit(1 if differences else 0)


@app.command()
def schema(
    results: Annotated[bool, typer.Option("--results", help="That of results.json instead.")] = False,
) -> None:
    """Print the config's JSON Schema, for editors."""
    from reportgen.config import config_schema
    from reportgen.record.results import results_schema

    tell(json.dumps(results_schema() if results else config_schema(), indent=2))
