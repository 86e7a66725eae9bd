"""A factorial experiment's results, in PDF. The data is made up."""

import numpy as np
import pandas as pd

import statreg as sr

design = {"block": range(1, 7), "water": ["Dry", "Irrigated"], "nitrogen": [0, 60, 120]}
plots = pd.MultiIndex.from_product(design.values(), names=design).to_frame(index=False)
gain = plots.nitrogen**0.5 * np.where(plots.water == "Dry", 0.05, 0.16)
noise = np.random.default_rng(4).normal(0, 0.35, len(plots))
plots["grain"] = (4 + 0.6 * (plots.water != "Dry") + gain + 0.1 * plots.block + noise).round(2)

labels = {"grain": "Grain yield (t/ha)", "nitrogen": "Nitrogen (kg/ha)"}
plots.attrs["labels"] = labels | {"water": "Water", "block": "Block"}
model = sr.fit("grain ~ factor(block) + water * factor(nitrogen)", plots)
design_text = "Wheat was grown dry and irrigated, at three rates of nitrogen, in six blocks."
tables = {
    "Analysis of variance": model.anova(),
    "Rates of nitrogen compared in pairs": model.pairwise("nitrogen", by="water"),
}
sections = ["summary", "results", "methods", "appendix"]
results = sr.report(design_text, model, tables, title="Nitrogen and water", sections=sections)
results.save("experiment.pdf")
print(sr.report(model, sections=["summary"]))
