"""What each command does, through the public interface."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import pandas as pd

import statreg as sr
from statreg._cli import inputs, output
from statreg._cli.arguments import given
from statreg._cli.commands_table import COMMANDS
from statreg._cli.flags import OF_REPORT, SCORING, spelled
from statreg._cli.inputs import Mentions
from statreg._cli.messages import say
from statreg._cli.output import Output
from statreg._document.saving import ENDINGS, check_destination
from statreg._errors import Caution, listing, suggestion
from statreg._files.reading import Reading
from statreg._formula import Name


def run(arguments: Namespace) -> int:
    _check_flags(arguments)
    _check_files(arguments)
    mentions = inputs.find_mentions(arguments)
    labels = inputs.read_labels(arguments, mentions)
    if arguments.model is not None:
        return _use_saved(arguments, labels)
    with inputs.opened_data(arguments, mentions) as data:
        data = inputs.labelled(data, labels)
        # Read first, so that a fault in this file does not wait for a long fit.
        rows = None if arguments.predict is None else inputs.rows_like(arguments, data, mentions)
        result = _call(arguments, data, mentions)
        if arguments.save:
            sr.save_model(result, arguments.save, rows=bool(arguments.rows))
        if rows is not None:
            _say_notes(result)
        return _deliver(arguments, result, rows, labels)


def _check_flags(arguments: Namespace) -> None:
    if arguments.dataset is not None and arguments.file is not None:
        raise sr.StatregError("Give either a file or --dataset, not both.")
    if arguments.rows and not arguments.save:
        raise sr.StatregError("--rows goes with --save. Add that, or leave it out.")
    if not arguments.report and (idle := given(arguments, OF_REPORT)):
        raise sr.StatregError(
            f"{spelled(min(idle))} goes with --report. Add that, or leave it out."
        )
    if arguments.sql and arguments.format:
        raise sr.StatregError("--sql prints SQL, in no other format. Leave out --format.")
    if arguments.output and arguments.format:
        raise sr.StatregError("The ending of --output gives the format. Leave out --format.")
    for flag in SCORING[:-1]:  # --unseen was free of this rule when it was released
        if getattr(arguments, flag.option) and not (arguments.predict or arguments.model):
            raise sr.StatregError(
                f"{spelled(flag.option)} goes with --predict. Add that, or leave it out."
            )


def _check_files(arguments: Namespace) -> None:
    """Refuse what can be refused before any data is read."""
    if arguments.predict == "-" and arguments.dataset is None and arguments.file in (None, "-"):
        raise sr.StatregError("Standard input cannot hold both the data and the rows to predict.")
    read = (arguments.file, arguments.predict, arguments.labels, arguments.model)
    sources = [Path(name).expanduser() for name in read if name]
    written = {
        "report": (arguments.report, ENDINGS),
        "model": (arguments.save, (".statreg",)),
        "predictions": (arguments.output, (".xlsx", ".csv")),
    }
    for what, (name, endings) in written.items():
        if name is not None:
            target = Path(name).expanduser()
            if target.exists() and any(p.exists() and target.samefile(p) for p in sources):
                raise sr.StatregError(f"The {what} would replace {name}. Give another name.")
            check_destination(target, endings)


def _use_saved(arguments: Namespace, labels: dict[str, str]) -> int:
    if not Path(arguments.model).expanduser().is_file():
        raise sr.StatregError(f"There is no file {arguments.model}. Give one that --save wrote.")
    model = sr.load_model(arguments.model)
    is_scoring = COMMANDS[arguments.command].reads_data
    rows = inputs.rows_for(arguments, model._fit) if is_scoring else None
    return _deliver(arguments, model, rows, labels)


def _call(arguments: Namespace, data: Any, mentions: Mentions) -> Any:
    command = COMMANDS[arguments.command]
    options = given(arguments, command.flags)
    for option in {"contrasts", "variables"}.intersection(options):
        options[option] = dict(options[option])
    if len(options.get("cluster", ())) == 1:
        options["cluster"] = options["cluster"][0]
    if arguments.progress is not None:
        options["progress"] = arguments.progress
    operands = (arguments.formula, data) if command.operand else (data,)
    try:
        result = getattr(sr, command.function)(*operands, **options)
    except sr.FormulaError as error:
        names = list(map(str, data.columns))
        if all(name in names or suggestion(name, names) for name in mentions.in_formula):
            raise
        # Unlike a frame in Python, a file's columns are not at hand to look at.
        raise sr.FormulaError(
            f"{error}\nThe columns are {listing(map(repr, names), 30)}."
        ) from error
    return result.prune(rule=arguments.prune) if arguments.prune else result


def _predictions(arguments: Namespace, model: Any, rows: Reading) -> Output:
    unseen, chances = arguments.unseen or "error", None
    predictions = model.predict(rows.frame, unseen=unseen)
    # The prediction of an event is its probability already.
    if arguments.probabilities and (outcome := model._fit.facts.outcome) != "event":
        if outcome != "class":
            raise sr.StatregError("This model predicts no classes. Leave out --probabilities.")
        chances = model.predict_proba(rows.frame, unseen=unseen)
    response = model._fit.schema.response
    if model._fit.facts.outcome == "measurement" and not isinstance(response.node, Name):
        say("note", f"The predictions are of {response.label}, on that scale.")
    if rows.is_data is not None:  # a tree would send a row of totals along with the majority
        predictions = predictions.where(rows.is_data)
        chances = None if chances is None else chances.apply(pd.Series.where, cond=rows.is_data)
    return output.of_predictions(predictions, rows.kept, chances)


def _say_notes(result: Any) -> None:
    """For output that has no room for them. Cautions were said as warnings."""
    for note in getattr(result, "notes", ()):
        if not isinstance(note, Caution):
            say("note", note.message)


def _deliver(
    arguments: Namespace, result: Any, rows: Reading | None, labels: dict[str, str]
) -> int:
    shown = output.of_result(result) if rows is None else _predictions(arguments, result, rows)
    if rows is None and arguments.format == "csv":
        _say_notes(result)
    checks = [result.crosscheck()] if arguments.crosscheck else []
    for check in checks:
        shown = output.with_crosscheck(shown, check)
        if arguments.format == "csv":  # which has room for one table only
            print(check, file=sys.stderr)
    # The report comes first, so that a reader who closes the pipe early still gets it.
    if arguments.report:
        pictures = [result.plot()] if COMMANDS[arguments.command].is_pictured else []
        options = given(arguments, OF_REPORT)
        sr.report(result, *pictures, *checks, labels=labels, **options).save(arguments.report)
    if arguments.output:
        output.save_table(shown, arguments.output)
    elif not arguments.sql:
        output.WRITERS[arguments.format or "text"](shown)
    elif hasattr(result, "to_sql"):
        print(result.to_sql())
    else:
        raise sr.StatregError("This kind of model has no SQL. Score its rows with statreg predict.")
    return 0 if all(check.agrees for check in checks) else 1
