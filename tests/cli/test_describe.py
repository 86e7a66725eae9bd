from pathlib import Path

import pytest

import statreg as sr

CARS = sr.datasets.load("mtcars")


def test_flags_are_the_functions_options(statreg):
    flags = "--by am --tests --smd --summary mpg=mean --summary cyl=counts --digits 1"
    summary = {"mpg": "mean", "cyl": "counts"}
    table = sr.describe(CARS, "am", tests=True, smd=True, summary=summary, digits=1)
    assert statreg("describe", "cars.csv", *flags.split()).out == f"{table}\n"


@pytest.mark.parametrize("header", ["", "name,label\n", "\ufeffVariable,Label\r\n"])
def test_a_file_of_labels_needs_no_header(statreg, header):
    Path("words.csv").write_text(
        f'{header}mpg,Mileage\nwt,"Weight, tons"\nhp,\nam,Gearbox\n', "utf-8"
    )
    labels = {"mpg": "Mileage", "wt": "Weight, tons", "am": "Gearbox"}
    run = statreg("describe", "cars.csv", "--by", "am", "--labels", "words.csv")
    assert run == (0, f"{sr.describe(CARS, 'am', labels=labels)}\n", "")


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        ("--labels cars.csv", "a file of labels has two"),
        ("--labels words.csv --report words.csv", "would replace"),
        ("--summary mean --summary hp=median", "once for all columns"),
        ("--digits two", "such as 1 or age=1"),
        ("--tests", "--by group"),
    ],
)
def test_mistakes_name_their_cause(statreg, flags, message):
    Path("words.csv").write_text("mpg,Mileage\n")
    run = statreg("describe", "cars.csv", *flags.split())
    assert run.status == 2 and message in run.err
