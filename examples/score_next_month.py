"""Fit on one file, save the model, and score another file, all from the command line."""

import shlex
import subprocess
import sys

import statreg as sr

penguins = sr.datasets.load("penguins")
penguins.insert(0, "tag", [f"{number:04}" for number in range(1, len(penguins) + 1)])
penguins.query("year < 2009").to_csv("measured.csv", index=False)
unsexed = penguins.query("year == 2009").drop(columns="sex")
unsexed[::15].to_csv("new.csv", index=False)


def run(command):
    print(f"$ {command}", flush=True)
    subprocess.run([sys.executable, "-m", *shlex.split(command)], check=True)


run('statreg glm "sex ~ body_mass + species" measured.csv --family binomial --save sex.statreg')
run("statreg predict sex.statreg new.csv --keep tag --keep species")
