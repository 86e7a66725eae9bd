"""Write one report as HTML, Word and PDF into the current folder.

    python examples/make_report.py [PICTURE]

With a path, two of its pages are also saved as a picture, as for the README. That needs pdftoppm.
"""

import io
import subprocess
import sys

import numpy as np
from matplotlib.image import imread, imsave

import statreg as sr

penguins = sr.datasets.load("penguins")
penguins.attrs["labels"] = {"body_mass": "Body mass (g)", "flipper_len": "Flipper length (mm)"}
penguins.attrs["labels"] |= {"bill_len": "Bill length (mm)", "species": "Species", "sex": "Sex"}
mass = sr.fit("log(body_mass) ~ flipper_len + species + sex", penguins)
species = sr.rpart("species ~ bill_len + flipper_len + island", penguins)
report = sr.report(mass, species, title="Penguins of the Palmer Archipelago")

for ending in ("html", "docx", "pdf"):
    report.save(f"report.{ending}")
    print(f"Wrote report.{ending}")


def page(number):
    command = ["pdftoppm", "-png", "-r", "100", "-f", str(number), "-singlefile", "report.pdf"]
    pixels = imread(io.BytesIO(subprocess.check_output(command)))
    return np.pad(pixels[40:-70, 40:-40], ((2, 2), (2, 2), (0, 0)), constant_values=0.8)


if len(sys.argv) > 1:
    imsave(sys.argv[1], np.hstack([page(1), page(2)]))
