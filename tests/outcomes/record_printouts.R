# Writes printouts.json. Run it in this folder.
library(MASS)
library(survival)
d <- read.csv("study.csv")
tight <- list(reltol = 1e-15, maxit = 1000)
printed <- function(model) capture.output(summary(model))
probit <- function(formula) polr(formula, d, method = "probit", control = tight)
d$pain <- ordered(d$pain)
counts <- function(formula) glm.nb(formula, d, control = glm.control(1e-12, 100))
jsonlite::write_json(list(
  negative_binomial = printed(counts(visits ~ arm + age)),
  polr = printed(polr(pain ~ arm + dose, d, Hess = TRUE, control = tight)),
  coxph = printed(coxph(Surv(months, died) ~ arm + age + I(2 * age) + arm:strata(stage) + strata(stage), d)),
  profile = unname(confint(polr(pain ~ arm + dose, d, Hess = TRUE, control = tight))),
  probit_test = anova(probit(pain ~ age), probit(pain ~ age + arm))[2, "LR stat."],
  counts_test = anova(counts(visits ~ age), counts(visits ~ age + arm))[2, "LR stat."],
  cox_terms = anova(coxph(Surv(months, died) ~ arm + stage + strata(site), d))$Chisq[-1],
  cox_linear = head(predict(coxph(Surv(months, died) ~ arm + age, d, weights = count)))
), "printouts.json", digits = 12, auto_unbox = TRUE, pretty = TRUE)
