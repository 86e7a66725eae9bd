# Records the figures of docs/studies/cohort.md. Run it from this folder: Rscript record_cohort.R
library(survival)
library(splines)

d <- transform(rotterdam, years = dtime / 365.25, hormon = hormon == 1, grade = factor(grade))
by_group <- function(x, f) lapply(list(x[!d$hormon], x[d$hormon], x), f)
quartiles <- lapply(d[c("age", "nodes")], by_group, function(x) unname(quantile(x, 1:3 / 4)))
counts <- lapply(d[c("meno", "size", "grade", "chemo")], by_group, function(x) c(table(x), use.names = FALSE))
smd <- function(x) {
  if (is.factor(x)) {
    p <- by_group(x, function(own) c(prop.table(table(own)))[-1])
    spread <- Reduce(`+`, lapply(p[1:2], function(q) diag(q, length(q)) - outer(q, q))) / 2
    return(sqrt(mahalanobis(p[[1]], p[[2]], spread)))
  }
  if (all(x %in% 0:1)) return(smd(factor(x)))
  abs(diff(tapply(x, d$hormon, mean)))[[1]] / sqrt(mean(tapply(x, d$hormon, var)))
}

curves <- survfit(Surv(years, death) ~ hormon, d)
at <- summary(curves, times = c(5, 10))

terms <- c("hormon", "age", "meno", "size", "grade", "ns(nodes, knots = c(2, 6))", "chemo")
cox <- function(terms) coxph(reformulate(terms, "Surv(years, death)"), d, x = TRUE)
ratios <- function(m) {
  rows <- !startsWith(names(coef(m)), "ns(")
  unname(cbind(exp(coef(m)), exp(confint(m)), coef(summary(m))[, 5])[rows, , drop = FALSE])
}
joint <- function(term, terms) {
  m <- cox(terms)
  without <- if (length(terms) > 1) cox(setdiff(terms, term)) else list(loglik = m$loglik[c(1, 1)])
  pchisq(2 * (m$loglik[2] - without$loglik[2]), length(m$assign[[term]]), lower.tail = FALSE)
}
model <- cox(terms)

nodes <- seq(0, 34, length.out = 101)
rows <- model.matrix(model, data = transform(d[rep(1, 101), ], nodes = .GlobalEnv$nodes))
rows <- sweep(rows, 2, rows[1, ])
log_ratio <- drop(rows %*% coef(model))
margin <- qnorm(0.975) * sqrt(rowSums((rows %*% vcov(model)) * rows))

check <- cox.zph(model)
# Only a spline is one effect in the picture, so the levels of size are given columns of their own.
drawn <- cox.zph(cox(c(terms[1:3], "I(size == '20-50')", "I(size == '>50')", terms[5:7])))
stratified <- cox(c(terms[c(1, 3:5, 7)], "strata(cut(age, c(0, 45, 55, 65, Inf)), cut(nodes, c(-1, 0, 3, 9, Inf)))"))

jsonlite::write_json(
  list(
    quartiles = quartiles, counts = counts,
    smd = lapply(d[c("age", "meno", "size", "grade", "nodes", "chemo")], smd),
    medians = unname(summary(curves)$table[, c("records", "events", "median", "0.95LCL", "0.95UCL")]),
    survival = cbind(at$n.risk, at$surv, at$std.err, at$lower, at$upper),
    at_risk = summary(curves, times = seq(0, 18, 2), extend = TRUE)$n.risk,
    log_rank = survdiff(Surv(years, death) ~ hormon, d)$chisq,
    crude = do.call(rbind, lapply(terms, function(term) ratios(cox(term)))),
    adjusted = ratios(model),
    joint = sapply(terms[c(4, 6)], function(term) c(joint(term, term), joint(term, terms))),
    curve = unname(exp(cbind(log_ratio, log_ratio - margin, log_ratio + margin)))[seq(1, 101, 10), ],
    check = unname(check$table[, c("chisq", "p")]),
    residuals = unname(apply(drawn$y, 2, quantile, c(0, 0.1, 0.5, 0.9, 1))),
    stratified = ratios(stratified)[1, ]
  ),
  "cohort.json", digits = NA, auto_unbox = TRUE
)
