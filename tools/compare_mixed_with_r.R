# Rscript compare_mixed_with_r.R FOLDER: fits the problems in FOLDER with lme4 and lmerTest.
suppressMessages({library(lmerTest); library(jsonlite)})
folder <- commandArgs(TRUE)[1]

fit <- function(problem) {
  d <- read.csv(file.path(folder, paste0(problem$seed, ".csv")), stringsAsFactors = TRUE)
  formula <- as.formula(problem$formula)
  options <- problem$options
  if (is.null(options$weights)) d$w <- 1
  if (is.null(options$family)) {
    m <- lmer(formula, d, REML = options$reml, weights = w)
  } else {
    # lme4's default stops the inner iteration early, which shifts its likelihood either way.
    m <- glmer(formula, d, get(options$family)(options$link), control = glmerControl(tolPwrss = 1e-13))
  }
  table <- coef(summary(m))
  answer <- list(
    log_likelihood = c(logLik(m)), singular = isSingular(m), names = I(rownames(table)),
    estimate = I(table[, 1]), std_error = I(table[, 2])
  )
  if (!is.null(options$family)) {
    # lme4's own differences are too fine for its inner iteration, and it takes none if singular.
    at <- c(m@theta, m@beta)
    steps <- 0.02 * c(pmax(abs(m@theta), 0.1) / 10, table[, 2])
    hessian <- optimHess(at, update(m, devFunOnly = TRUE), control = list(ndeps = steps))
    answer$regular <- all(diag(hessian) > 0) && min(eigen(cov2cor(hessian))$values) > 1e-3
    if (answer$regular) answer$std_error <- I(sqrt(tail(diag(2 * solve(hessian)), nrow(table))))
  } else {
    # lmerTest's Hessian comes from long steps, which fail where a slope's variable is far from 0.
    answer$regular <- all(eigen(m@vcov_varpar)$values > 1e-12) &&
      (abs(mean(d$x)) < 10 * sd(d$x) || !grepl("[(]x", problem$formula))
    answer$df <- I(table[, "df"])
    answer$anova <- lapply(1:3, function(type) {
      tests <- anova(m, type = type)
      list(terms = I(rownames(tests)), statistic = I(tests$`F value`), df = I(tests$DenDF))
    })
  }
  answer
}

answers <- lapply(read_json(file.path(folder, "problems.json")), function(problem) {
  tryCatch(suppressMessages(suppressWarnings(fit(problem))),
           error = function(e) list(error = conditionMessage(e)))
})
write_json(answers, file.path(folder, "answers.json"), digits = NA, auto_unbox = TRUE, na = "null")
