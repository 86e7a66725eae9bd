"""Each remedy that the reader names is followed, and gives the right table without a word."""

import ast
import gzip
import re
import warnings
import zipfile

import pandas as pd
import pytest

import statreg as sr

OPTION = re.compile(r"""\b(\w+)=(\[.*?\]|"[^"]*"|\w+)""")
MONKEY = "Respondent,Age,Rate these,\n,Open-Ended,A,B\n7,20,1,2\n8,21,3,4\n"
QUALTRICS = """\
Start,Q1
Start Date,How old?
"{""Id"":""start""}","{""Id"":""Q1""}"
2024-03-01,20
2024-03-02,21
"""
TITLED = "Staff, spring\nname,city,job\nAnn,Rome,cook\n"
SUMS = "a,b\n" + "1,2\n" * 5 + "5,10\n"


def outcome(read, text, /, **options):
    """Return the frame, if there is one, and all that was said."""
    with warnings.catch_warnings(record=True, action="always") as said:
        try:
            return read(text, **options), [str(warning.message) for warning in said]
        except sr.DataError as error:
            return None, [str(error)]


def days(*texts):
    return list(pd.to_datetime(texts))


# A file; then, for each option that its message names, a column and what that must then hold.
@pytest.mark.parametrize(
    ("text", "results"),
    [
        ("x, kg\n61,5\n72,25\n", [("kg", [5, 25]), ("x, kg", [61.5, 72.25])]),
        ("x,g\n-,-\n1,a\n2,b\n", [("x", [1, 2])]),
        ('x,y\n"1,200",1\n', [("x", [1200]), ("x", [1.2])]),
        ("x;y\n1.200;1\n", [("x", [1200]), ("x", [1.2])]),
        ("x\n03/04/2024\n", [("x", days("2024-04-03")), ("x", days("2024-03-04"))]),
        ("x\n1\n.\nabsent\n2\n", [("x", [1, 0, 0, 2]), ("x", ["1", ".", "absent", "2"])]),
        ("x\n2024-01-31\nsoon\n", [("x", [*days("2024-01-31"), 0]), ("x", ["2024-01-31", "soon"])]),
        ("x\n31/01/2024\n01/31/2024\n", [("x", ["31/01/2024", "01/31/2024"])]),
        ("x;y\n1.5;1\n2,5;1\n", [("x", ["1.5", "2,5"])]),
        ("x\n12 kg\n9 kg\n", [("x", [12, 9]), ("x", ["12 kg", "9 kg"])]),
        ("x\nNorth\nnorth.\n", [("x", ["North", "north."])]),
        ("x\n12\n$9\n8\n", [("x", [12, 9, 8]), ("x", ["12", "$9", "8"])]),
        ("OrderDate\n45322\n", [("OrderDate", days("2024-01-31")), ("OrderDate", [45322])]),
        ("date,y\n20240131,1\n", [("date", days("2024-01-31")), ("date", [20240131])]),
        (
            "x\n2024-01-30\n45322\n",
            [("x", days("2024-01-30", "2024-01-31")), ("x", ["2024-01-30", "45322"])],
        ),
        ("x\n1\n(2)\n", [("x", ["1", "(2)"])]),
        ("firm,x\nShell,3\nBP,4\nTotal,2\n", [("x", [3, 4])]),
        (SUMS, [("a", [1] * 5)]),
        ("a,b\nu,v\na,b\nw,z\na,b\n", [("a", ["u", "w"])]),
        ("a,b|c\nu,v|w\n", [("c", ["w"]), ("a", ["u"])]),
        (TITLED, [("Staff", ["city", "Rome"]), ("name", ["Ann"])]),
        ("a,b,\nu,v,w\nx,y,z\n", [("u", ["x"]), ("a", ["u", "x"])]),
        (MONKEY, [("Age", [20, 21]), ("A", [1, 3]), None]),
        (QUALTRICS, [("Q1", [20, 21]), ('{"Id":"Q1"}', [20, 21]), None]),
    ],
)
def test_each_option_that_is_named_works_at_once(read, text, results):
    _, (message,) = outcome(read, text)
    for (option, value), result in zip(OPTION.findall(message), results, strict=True):
        frame, said = outcome(read, text, **{option: ast.literal_eval(value)})
        if result is None:  # the line of names was declared to be data
            assert len(frame) == text.count("\n") - 1
        else:
            assert (frame[result[0]].to_numpy(object, na_value=0).tolist(), said) == (result[1], [])


def test_a_named_list_of_lines_includes_those_already_given(read):
    assert "skip=[2, 8]" in outcome(read, SUMS.replace("\n", "\n9,9\n", 1), skip=[2])[1][0]


@pytest.mark.parametrize(
    ("text", "remedy", "mended", "options"),
    [
        ("x\n1\n2\nabout 3\n", "Correct such cells", "x\n1\n2\n3\n", {}),
        ("x,d\n1,1/31/68\n", "four digits", "x,d\n1,1/31/1968\n", {}),
        ("x,d\n1,1/31/2024\n2,31/1/2024\n", "Write them alike", "x,d\n1,1/31/2024\n", {}),
        ("1.5,a\n2.5,b\n", "add names", "x,g\n1,a\n2,b\n", {}),
        ("x,g\n0.5,1,a\n0.7,2,b\n", "add a name", "w,x,g\n0.5,1,a\n0.7,2,b\n", {}),
        ("x,g\n1,a\n2,b,c\n", "Add a name", "x,g,h\n1,a,\n2,b,c\n", {}),
        ("x,g\n1,a\n2,b,c\n", "quotation marks around", 'x,g\n1,a\n2,"b,c"\n', {}),
        ("x:g,h\n1:a,b\n2:a,b,c\n3:a,b\n4:a,b\n", "give sep=", None, {"sep": ":"}),
        ("Staff,May\nx,a,b,0.5\n1,u,v,3\n2,u,v,4\n", "give skip=", None, {"skip": 1}),
        ('x,g\n1,"a\n2,b\n', "Close or remove", 'x,g\n1,"a"\n2,b\n', {}),
        ('x,g\n1,"a\n2,"b\n', "Remove any stray", "x,g\n1,a\n2,b\n", {}),
        ('"x" "g"\n1 "a\\"\n2 "\\"b"\n', "write.csv", '"x","g"\n1,"a\\"\n2,"""b"\n', {}),
    ],
)
def test_each_change_that_is_named_works(read, text, remedy, mended, options):
    assert remedy in outcome(read, text)[1][0]
    frame, said = outcome(read, mended or text, **options)
    assert (frame["x"].tolist(), said) == (list(range(1, len(frame) + 1)), [])


def test_a_number_that_contradicts_the_given_mark_is_named(read):
    assert "'1.5' on line 2" in outcome(read, "x;y\n1.5;1\n", decimal=",")[1][0]
    assert outcome(read, "x;y\n1.5;1\n", decimal=",", text=["x"])[1] == []


@pytest.mark.parametrize("encoding", ["cp1252", "cp949", "utf-16"])
def test_each_encoding_that_is_named_works(tmp_path, encoding):
    (path := tmp_path / "a.csv").write_text("x,°\n1,2\n", encoding=encoding)
    with pytest.raises(sr.DataError, match=f'encoding="{encoding}"'):
        sr.read_table(path)
    assert list(sr.read_table(path, encoding=encoding)) == ["x", "°"]


@pytest.mark.parametrize(("name", "remedy"), [("a.csv", "the ending"), ("a.dta", "its ending")])
def test_a_file_is_read_once_it_has_the_right_ending(tmp_path, name, remedy):
    for module in ("pyarrow", "pyreadstat"):
        pytest.importorskip(module)
    pd.DataFrame({"x": [1]}).to_parquet(path := tmp_path / name)
    with pytest.raises(sr.DataError, match=remedy):
        sr.read_table(path)
    assert sr.read_table(path.rename(tmp_path / "a.parquet"))["x"].tolist() == [1]


def test_one_file_of_an_archive_or_a_folder_is_read(tmp_path):
    with zipfile.ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr("a.csv.gz", gzip.compress(b"x\n1\n"))
        archive.writestr("b.csv", "x\n2\n")
        archive.extractall(tmp_path / "a")
    for name, remedy in [("a.zip", "Unpack it, and give one file"), ("a", "one of the files")]:
        with pytest.raises(sr.DataError, match=remedy):
            sr.read_table(tmp_path / name)
    assert sr.read_table(tmp_path / "a" / "a.csv.gz")["x"].tolist() == [1]
