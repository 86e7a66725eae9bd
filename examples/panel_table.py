"""A paper's table of pooled, within and instrumented estimates, written as demand.tex.

The panel is simulated, so the true price elasticity is known: it is -1.
"""

import numpy as np
import pandas as pd

import statreg as sr

random = np.random.default_rng(1)
state, year = np.indices((50, 12)).reshape(2, -1)
taste = random.normal(0, 0.3, 50)[state] - 0.02 * year
shock, income, tax, noise = random.normal(0, 0.15, (4, len(state)))
# Sellers charge more where, and when, demand is high. Only the tax moves the price by itself.
price = 1.5 + 0.4 * taste + 0.5 * shock + 0.8 * tax + noise / 2
sales = 6 - price + 0.5 * income + taste + shock
data = pd.DataFrame(
    {"state": state, "year": 2010 + year, "tax": 1 + tax}
    | {"sales": np.exp(sales), "price": np.exp(price), "income": np.exp(10 + income)}
)

pooled = sr.fit("log(sales) ~ log(price) + log(income)", data, cluster="state")
within = pooled.update(". ~ . | state + year")
instrumented = sr.fit(
    "log(sales) ~ log(income) | state + year | log(price) ~ tax", data, cluster="state"
)
print(instrumented.summary())

table = sr.compare(
    {"Pooled": pooled, "Within": within, "Instrumented": instrumented},
    labels={
        "log(sales)": "Log sales",
        "tax": "Tax",
        "state": "State",
        "year": "Year",
        "log(price)": "Log price",
        "log(income)": "Log income",
    },
    omit="(Intercept)",
    statistics=["nobs", "r_squared", "within_r_squared", "first_stage_f"],
).with_caption("Demand for a taxed good", label="tab:demand")
print(table)
table.save("demand.tex")
