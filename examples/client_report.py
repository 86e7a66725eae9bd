"""A client's report on a tree against a regression, in HTML. The data is made up."""

import numpy as np
import pandas as pd

import statreg as sr

random, size = np.random.default_rng(7), 6_000
customers = pd.DataFrame({"tenure": random.integers(1, 73, size)})
customers["plan"] = random.choice(["Annual", "Monthly"], size, p=[0.45, 0.55])
customers["fee"] = random.uniform(20, 110, size).round()
customers["calls"] = random.poisson(1.1, size)
customers["autopay"] = random.random(size) < 0.4
odds = 1.5 * (customers.plan == "Monthly") - 0.04 * customers.tenure + 0.015 * customers.fee
odds += 0.45 * customers.calls - 0.5 * customers.autopay - 2
customers["left"] = random.random(size) < 1 / (1 + np.exp(-odds))

labels = {"left": "Cancellation", "tenure": "Tenure (months)", "plan": "Contract"}
labels |= {"fee": "Monthly fee ($)", "calls": "Support calls", "autopay": "Automatic payment"}
past, held_out = customers[:4_500], customers[4_500:]
regression = sr.glm("left ~ .", past, family="binomial")
tree = sr.rpart("left ~ .", past, method="class").prune(rule="1se")
scores = sr.evaluate(regression, tree, data=held_out, names=["Regression", "Tree"])
parts = {"Regression": regression, "Tree": tree}, scores
heading = {"title": "Who cancels?", "author": "Customer analytics", "date": "March 2026"}
sr.report(*parts, labels=labels, **heading).save("client.html")
print(sr.report(*parts, labels=labels, sections=["summary"]))
