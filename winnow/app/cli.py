import asyncio
import io
import os
import signal
import sys
from collections.abc import Coroutine
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer
import uvloop

from winnow.app.data_folder import keep_private
from winnow.app.logs import exit_log, start_logging
from winnow.app.redaction import Redactor, redactor
from winnow.app.runtime import without_collections
from winnow.domain.errors import WinnowError
from winnow.domain.preferences import InterfaceLanguage

if TYPE_CHECKING:
    from winnow.app.settings import Settings


app = typer.Typer(
    help="A Telegram bot that gives each reader a personal feed.",
    no_args_is_help=True,
    add_completion=False,
    rich_markup_mode=None,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)


@app.command()
def run() -> None:
    """Run the bot and its jobs."""
    settings = _settings()
    settings.token()  # Before the slow imports.
    with without_collections():
        from winnow.app.commands.run import run

    _until_stopped(run(settings), stop_is_clean=True)


@app.command()
def worker(
    replicas: Annotated[
        int | None,
        typer.Option(min=1, metavar="N", help="Run N replicas on Ray, here or at RAY_ADDRESS."),
    ] = None,
) -> None:
    """Serve the ranking and the encoder over HTTP, and train the models."""
    settings = _settings()
    settings.secret()  # Before the slow imports.
    from winnow.app.commands import worker

    work = worker.replicas(settings, replicas) if replicas else worker.worker(settings)
    _until_stopped(work, stop_is_clean=True)


@app.command()
def doctor() -> None:
    """Check what the bot needs, and name the fix for each fault."""
    from winnow.app.commands.doctor import doctor

    _until_stopped(doctor(_settings()))


@app.command()
def demo(
    language: Annotated[InterfaceLanguage | None, typer.Option(help="[default: from LANG]")] = None,
    reset: Annotated[bool, typer.Option("--reset", help="Forget earlier demo chats.")] = False,
) -> None:
    """Chat with the bot in the terminal, on sample posts. Needs no token."""
    from bot.ui.translator import language_of
    from winnow.app.commands.demo import demo

    spoken = language or language_of(os.environ.get("LANG", "")[:2])
    _until_stopped(demo(_settings(), spoken, reset=reset), stop_is_clean=True)


@app.command("import")
def import_(
    paths: Annotated[list[Path], typer.Argument(metavar="PATH...")],
    shift_to_now: Annotated[
        bool, typer.Option("--shift-to-now", help="Move each set's dates so that it ends now.")
    ] = False,
) -> None:
    """Add feed files, OPML files and data set folders to the catalogue."""
    from winnow.app.commands.transfer import import_paths

    _until_stopped(import_paths(_settings(), paths, shift_to_now=shift_to_now))


@app.command()
def export(folder: Annotated[Path, typer.Argument(metavar="DIR")]) -> None:
    """Write the catalogue's posts and their ratings as a data set."""
    from winnow.app.commands.transfer import export

    _until_stopped(export(_settings(), folder))


@app.command()
def backup(file: Annotated[Path | None, typer.Argument(metavar="[FILE]")] = None) -> None:
    """Save the database, trained models included, to a file. The bot may keep running."""
    from winnow.app.commands.backup import backup

    _until_stopped(backup(_settings(), file))


@app.command()
def restore(
    file: Annotated[Path, typer.Argument(metavar="FILE")],
    replace: Annotated[
        bool, typer.Option("--replace", help="Back up the present data, and then replace it.")
    ] = False,
) -> None:
    """Fill the database from a backup. Stop the bot and the worker first."""
    from winnow.app.commands.backup import restore

    _until_stopped(restore(_settings(), file, replace=replace))


@app.command()
def inspect(target: Annotated[str, typer.Argument(metavar="FILE_OR_URL")]) -> None:
    """Print the posts that Winnow reads there as JSON lines. Stores nothing."""
    from winnow.app.commands.inspect import inspect

    _until_stopped(inspect(_settings(), target))


@app.command()
def train(
    keep_networks: Annotated[
        bool,
        typer.Option("--keep-networks", help="Reuse the networks if they are under a week old."),
    ] = False,
) -> None:
    """Train the models on the readers' answers. They serve only if they beat the current ones."""
    from winnow.app.commands.train import train

    _until_stopped(train(_settings(), keep_networks=keep_networks))


@app.command()
def evaluate(
    folder: Annotated[Path | None, typer.Argument(metavar="[DIR]")] = None,
    variant: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Compare only with this variant; may be repeated."),
    ] = None,
    readers: Annotated[
        int | None, typer.Option(min=1, metavar="N", help="Keep only N readers, drawn at random.")
    ] = None,
    samples: Annotated[
        int, typer.Option(min=1, metavar="N", help="Average the replay over N such draws.")
    ] = 1,
    seed: Annotated[int, typer.Option(min=0, metavar="N", help="For every random choice.")] = 0,
    ablate: Annotated[
        bool,
        typer.Option("--ablate", help="Also measure what each feature group and network adds."),
    ] = False,
    retrieval: Annotated[
        bool, typer.Option("--retrieval", help="Only find each reader's last five likes.")
    ] = False,
    as_json: Annotated[bool, typer.Option("--json", help="Print JSON in place of tables.")] = False,
    plot: Annotated[Path | None, typer.Option(metavar="FILE", help="Draw the results.")] = None,
    scores: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Write each test event's score.")
    ] = None,
) -> None:
    """Measure the ranking on a data set folder, or on the bot's own ratings."""
    from winnow.app.commands.evaluate import Options, evaluate, own_dataset

    settings = _settings()
    options = Options(
        variant or [], readers, samples, seed, ablate, retrieval, as_json, plot, scores
    )
    evaluate(settings, folder or asyncio.run(own_dataset(settings)), options)


def main() -> None:
    # numpy and scipy each bring a BLAS, and on small matrices their threads only fight for cores.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    start_logging(Redactor())
    try:
        app()
    except* WinnowError as failures:
        failure = _first(failures)
        exit_log.error("%s", failure)
        sys.exit(failure.exit_status)


def _first(failures: BaseExceptionGroup[WinnowError]) -> WinnowError:
    first = failures.exceptions[0]
    return first if isinstance(first, WinnowError) else _first(first)


def _settings() -> "Settings":
    from winnow.app.settings import load_settings

    settings = load_settings()
    start_logging(redactor(settings), as_json=settings.log_format == "json")
    keep_private(settings.data_dir)
    if proxy := settings.outbound_proxy():
        os.environ.update(proxy.environment())
    return settings


def _until_stopped(work: Coroutine[Any, Any, None], *, stop_is_clean: bool = False) -> None:
    """Ctrl-C and SIGTERM cancel the work, which lets it stop Postgres on its way out."""

    async def supervise() -> None:
        task = asyncio.ensure_future(work)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if signal.getsignal(number) is not signal.SIG_IGN:
                asyncio.get_running_loop().add_signal_handler(number, task.cancel)
        await task

    try:
        uvloop.run(supervise())
    except asyncio.CancelledError:
        if not stop_is_clean:
            raise typer.Exit(128 + signal.SIGINT) from None
