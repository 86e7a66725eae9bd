# Rscript record_mixed.R, in this folder: makes up trial.csv, and writes lme4's answers for it.
suppressMessages({library(lmerTest); library(jsonlite); library(emmeans)})
set.seed(11)
d <- expand.grid(time = 0:3, task = c("read", "sum", "draw"), id = 1:18)
d <- within(d[runif(nrow(d)) < 0.85, ], {
  arm <- c("a", "b")[1 + id %% 2]
  site <- (id - 1) %/% 3 + 1
  rater <- sample(letters[1:7], length(id), TRUE)
  w <- sample(1:4, length(id), TRUE)
  n <- sample(2:8, length(id), TRUE)
  x <- round(rnorm(length(id)), 2)
  eta <- rnorm(18)[id] + (0.4 + rnorm(18, 0, 0.4))[id] * time + rnorm(6, 0, 1.5)[site] +
    rnorm(7, 0, 0.7)[factor(rater)] + rnorm(54, 0, 0.9)[id * 3 + 1 - as.integer(task)] +
    (arm == "b") * (task == "sum") + 0.3 * x
  y <- round(10 + eta + rnorm(length(id)), 2)
  k <- rpois(length(id), exp(0.7 + eta / 3))
  hits <- rbinom(length(id), n, plogis(eta / 2))
})
d$eta <- NULL
d$x[c(5, 40)] <- NA
d$rater[9] <- NA
write.csv(d, "trial.csv", row.names = FALSE, quote = FALSE, na = "")
d <- read.csv("trial.csv", stringsAsFactors = TRUE, na.strings = "")

models <- list(
  slopes = list(formula = "y ~ arm * time + (time | id)", profile = TRUE),
  uncorrelated = list(formula = "y ~ arm * task + time + (time || id)", reml = FALSE),
  by_level = list(formula = "y ~ task * arm + x + (0 + task | id)"),
  nested = list(formula = "y ~ ordered(time) * task + (1 | site/id)", profile = TRUE),
  crossed = list(formula = "y ~ task * x + offset(time) + (1 | rater) + (time | id) + (1 | id:task)"),
  weighted = list(formula = "y ~ task * arm + poly(time, 2) + (1 | id)", weights = "w"),
  logistic = list(formula = "cbind(hits, n - hits) ~ arm + task + time + (time | id)", family = "binomial"),
  probit = list(formula = "hits/n ~ task * arm + (1 | id)", family = "binomial", link = "probit",
                weights = "n", profile = TRUE),
  counts = list(formula = "k ~ task + x + offset(time/10) + (1 | id) + (1 | rater)", family = "poisson")
)

tight <- list(rhoend = 1e-10, maxfun = 1e5)
answer <- function(options) {
  formula <- as.formula(options$formula, env = environment())
  weight <- if (!is.null(options$weights)) d[[options$weights]]
  is_linear <- is.null(options$family)
  m <- if (is_linear) {
    lmer(formula, d, REML = is.null(options$reml), weights = weight,
         control = lmerControl("bobyqa", optCtrl = tight))
  } else {
    family <- do.call(options$family, as.list(options$link))
    do.call(glmer, list(formula, d, family, weights = weight,
                        control = glmerControl("bobyqa", tolPwrss = 1e-13, optCtrl = tight)))
  }
  printed <- capture.output(summary(m))
  found <- list(
    options = options, log_likelihood = c(logLik(m)), aic = AIC(m), bic = BIC(m),
    coefficients = as.data.frame(coef(summary(m))), variances = as.data.frame(VarCorr(m)),
    effects = head(as.data.frame(ranef(m)), 60), fitted = head(unname(fitted(m)), 12),
    typical = head(unname(predict(m, re.form = NA, type = "response")), 12),
    residuals = head(unname(residuals(m)), 12),
    summary = printed[grep("^REML|^ +AIC", printed):length(printed)],
    anova = if (is_linear) lapply(1:3, function(type) as.data.frame(anova(m, type = type)))
            else list(as.data.frame(car::Anova(m)))
  )
  if (isTRUE(options$profile)) {
    found$limits <- as.data.frame(confint(m, signames = FALSE, quiet = TRUE, devtol = 1e-6))
  }
  if (is_linear && grepl("task", options$formula)) {
    found$pairs <- as.data.frame(pairs(emmeans(m, "task", lmer.df = "satterthwaite")))
  }
  found
}

names <- c("(Intercept)", "poly(long_name_of.x, 2)1", "poly(long_name_of.x, 2)2", "Time:Diet2",
           "treatmentcontrol", "treatmentB:phasepost", "scale(HEIGHT)", "a big name", "temperature.L")
small <- lmer(y ~ time + (1 | id), d)
write_json(
  list(
    models = suppressMessages(lapply(models, answer)),
    comparison = as.data.frame(anova(lmer(y ~ arm * time + (time | id), d), small, lm(y ~ time, d))),
    abbreviations = list(names = names, six = unname(abbreviate(names, 6)))
  ),
  "recorded.json", digits = 9, auto_unbox = TRUE, na = "null", dataframe = "columns"
)
