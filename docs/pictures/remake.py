"""Remake the pictures by running the pages that show them. Needs pdftoppm, LibreOffice and LaTeX.

python docs/pictures/remake.py
"""

import contextlib
import doctest
import subprocess
import tempfile
from pathlib import Path

from PIL import Image, ImageOps

HERE = Path(__file__).resolve().parent


def run_examples(page: Path) -> dict:
    names = {}
    for example in doctest.DocTestParser().get_examples(page.read_text("utf-8")):
        exec(example.source, names)
    return names


def save_small(picture: Image.Image, name: str) -> None:
    picture.convert("RGB").quantize(64, Image.Quantize.FASTOCTREE).save(HERE / name, optimize=True)


def first_two_pages(pdf: str) -> Image.Image:
    subprocess.run(["pdftoppm", "-png", "-r", "90", "-l", "2", pdf, "page"], check=True)
    pages = [Image.open(path) for path in sorted(Path().glob("page-*.png"))]
    left, right = (ImageOps.expand(ImageOps.crop(page, 35), 1, "silver") for page in pages)
    both = Image.new("RGB", (left.width + 12 + right.width, left.height), "white")
    both.paste(left)
    both.paste(right, (left.width + 12, 0))
    return both


def latex_table(name: str) -> Image.Image:
    Path("table.tex").write_text(
        r"\documentclass{article}\usepackage{booktabs,dcolumn,threeparttable}\pagestyle{empty}"
        rf"\begin{{document}}\input{{{name}}}\end{{document}}"
    )
    subprocess.run(["pdflatex", "-interaction=batchmode", "table.tex"], check=True)
    subprocess.run(
        ["pdftoppm", "-png", "-r", "130", "-singlefile", "table.pdf", "table"], check=True
    )
    page = Image.open("table.png")
    return ImageOps.expand(page.crop(ImageOps.invert(page).getbbox()), 12, "white")


with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
    run_examples(HERE.parent.parent / "README.md")
    save_small(first_two_pages("penguins.pdf"), "report.png")
    run_examples(HERE.parent / "tasks" / "evaluation.md")["figure"].savefig("curves.png", dpi=110)
    save_small(Image.open("curves.png"), "evaluation.png")
    run_examples(HERE.parent / "studies" / "repeated-measures.md")
    save_small(first_two_pages("tint.pdf"), "repeated-measures.png")
    run_examples(HERE.parent / "studies" / "cohort.md")
    subprocess.run(["soffice", "--headless", "--convert-to", "pdf", "cohort.docx"], check=True)
    save_small(first_two_pages("cohort.pdf"), "cohort.png")
    run_examples(HERE.parent / "studies" / "panel.md")
    save_small(latex_table("demand"), "panel.png")
    credit = run_examples(HERE.parent / "studies" / "credit-scoring.md")
    credit["tree"].plot(labels=credit["labels"]).savefig("tree.png", dpi=90)
    save_small(Image.open("tree.png"), "credit-tree.png")
