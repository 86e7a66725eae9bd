"""What each command does, through the public interface."""

import sys
from argparse import Namespace
from pathlib import Path
from typing import Any

import statreg as sr
from statreg._cli import output
from statreg._cli.arguments import COMMANDS, given
from statreg._cli.inputs import Mentions, find_mentions, new_rows, opened_data, read_labels
from statreg._cli.output import Output
from statreg._document.saving import check_destination
from statreg._errors import Caution, listing


def run(arguments: Namespace) -> int:
    _check_files(arguments)
    mentions = find_mentions(arguments)
    with opened_data(arguments, mentions) as data:
        if arguments.command == "describe":
            options = given(arguments, COMMANDS["describe"].flags)
            options["labels"] = read_labels(arguments, mentions)
            table = sr.describe(data, **options)
            _deliver(arguments, output.of_description(table), [table])
            return 0
        return _run_model(arguments, data, mentions)


def _check_files(arguments: Namespace) -> None:
    """Refuse what can be refused before any data is read."""
    if arguments.predict == "-" and arguments.dataset is None and arguments.file in (None, "-"):
        raise sr.StatregError("Standard input cannot hold both the data and the rows to predict.")
    if arguments.report is None:
        return
    report = Path(arguments.report).expanduser()
    read = (arguments.file, arguments.predict, arguments.labels)
    inputs = [Path(name).expanduser() for name in read if name]
    if report.exists() and any(path.exists() and report.samefile(path) for path in inputs):
        raise sr.StatregError(f"The report would replace {arguments.report}. Give another name.")
    check_destination(report)


def _run_model(arguments: Namespace, data: Any, mentions: Mentions) -> int:
    # Read first, so that a fault in this file does not wait for a long fit.
    rows = None if arguments.predict is None else new_rows(arguments, data, mentions)
    try:
        model = _fit(arguments, data)
    except sr.FormulaError as error:
        if set(data.columns).issuperset(mentions.in_formula) or "Did you mean" in str(error):
            raise
        # Unlike a frame in Python, a file's columns are not at hand to look at.
        columns = listing(map(repr, data.columns), limit=30)
        raise sr.FormulaError(f"{error}\nThe columns are {columns}.") from error
    is_tree = arguments.command == "tree"
    if rows is not None:
        options = {"unseen": arguments.unseen} if is_tree else {}
        shown = output.of_predictions(model.predict(rows, **options))
    else:
        shown = output.of_tree(model) if is_tree else output.of_regression(model)
    if rows is not None or arguments.format == "csv":  # which have no room for the notes
        for note in model.notes:
            if not isinstance(note, Caution):  # already said as a warning
                output.say("note", note.message)
    if not arguments.crosscheck:
        _deliver(arguments, shown, [model])
        return 0
    check = model.crosscheck()
    if arguments.format == "csv":  # which has room for one table only
        print(check, file=sys.stderr)
    _deliver(arguments, output.with_crosscheck(shown, check), [model, check])
    return 0 if check.agrees else 1


def _fit(arguments: Namespace, data: Any) -> Any:
    options = given(arguments, COMMANDS[arguments.command].flags)
    for option in {"contrasts", "variables"}.intersection(options):
        options[option] = dict(options[option])
    if len(options.get("cluster", ())) == 1:
        options["cluster"] = options["cluster"][0]
    if arguments.command == "tree":
        tree = sr.rpart(arguments.formula, data, progress=arguments.progress, **options)
        return tree.prune(rule=arguments.prune) if arguments.prune else tree
    fit = sr.fit if arguments.command == "fit" else sr.glm
    return fit(arguments.formula, data, progress=arguments.progress, **options)


def _deliver(arguments: Namespace, shown: Output, reported: list[Any]) -> None:
    # The report comes first, so that a reader who closes the pipe early still gets it.
    if arguments.report:
        sr.report(*reported).save(arguments.report)
    output.WRITERS[arguments.format](shown)
