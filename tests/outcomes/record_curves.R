# Writes curves.json. Run it in this folder.
library(survival)
d <- read.csv("study.csv")
cases <- list(
  c("Surv(months, died) ~ 1", ""),
  c("Surv(months, died) ~ arm", ""),
  c("Surv(months, died + 1) ~ arm + stage", ""),
  c("Surv(months, died == 1) ~ stage + strata(arm)", ""),
  c("Surv(months, died) ~ arm", "count"),
  c("Surv(months, died) ~ arm", "share"),
  c("Surv(entry, months, died) ~ arm", ""),
  c("Surv(months) ~ I(age > 60)", "")
)
record <- function(case) {
  formula <- as.formula(case[1])
  arguments <- list(formula, quote(d))
  if (case[2] != "") arguments$weights <- as.name(case[2])
  curves <- do.call("survfit", arguments)
  at <- summary(curves, times = c(1, 6.5, 12, 20))
  lines <- capture.output(curves)
  test <- if (case[2] == "" && !grepl("entry|~ 1", case[1])) survdiff(formula, d)
  list(
    formula = case[1], weights = case[2], printed = lines[-seq_len(match("", lines))],
    at = with(at, cbind(n.risk, surv, std.err, lower, upper)),
    test = c(test$chisq, test$pvalue), test_printed = tail(capture.output(test), 3)
  )
}
jsonlite::write_json(lapply(cases, record), "curves.json", digits = 12, auto_unbox = TRUE, na = "null")
