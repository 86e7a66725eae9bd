# Writes evaluation.json: Rscript record_evaluation.R
library(survival)
set.seed(1)
n <- 60
d <- data.frame(
  time = sample(2:15, n, TRUE), event = rbinom(n, 1, 0.7), risk = sample(12, n, TRUE),
  weight = sample(c(0.5, 1, 2.5), n, TRUE), stratum = sample(3, n, TRUE)
)
d$entry <- floor(runif(n) * d$time)
figures <- function(formula, weighted = FALSE) {
  d$w <- if (weighted) d$weight else 1
  found <- concordance(formula, d, weights = w, reverse = TRUE)
  counts <- colSums(rbind(found$count))
  unname(c(counts[1:3], found$concordance, sqrt(found$var)))
}
cars <- pROC::roc(mtcars$vs, fitted(glm(vs ~ wt, binomial, mtcars)), quiet = TRUE)
jsonlite::write_json(list(
  data = as.list(d),
  concordance = list(
    plain = figures(Surv(time, event) ~ risk),
    weights = figures(Surv(time, event) ~ risk, TRUE),
    strata = figures(Surv(time, event) ~ risk + strata(stratum)),
    entries = figures(Surv(entry, time, event) ~ risk),
    "weights strata entries" = figures(Surv(entry, time, event) ~ risk + strata(stratum), TRUE)
  ),
  auc = as.numeric(pROC::ci.auc(cars))
), "evaluation.json", digits = NA)
