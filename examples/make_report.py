"""Write one report as HTML, Word and PDF into the current folder."""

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
