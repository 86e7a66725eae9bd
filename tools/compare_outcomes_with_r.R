# Rscript compare_outcomes_with_r.R FOLDER: runs each problem's code, and writes answers.json.
suppressMessages({library(MASS); library(survival); library(splines)})
folder <- commandArgs(TRUE)[1]

# car refits an ordered model with the logit link and no offset, whatever it had.
by_terms <- function(model) {
  is_sound <- !inherits(model, "polr") ||
    (model$method == "logistic" && is.null(attr(model$terms, "offset")))
  if (is_sound) car::Anova(model)[["LR Chisq"]]
}

figures <- list(
  negative_binomial = function(model, data) list(
    estimate = coef(model), std_error = sqrt(diag(vcov(model))), theta = model$theta,
    theta_std_error = model$SE.theta, log_likelihood = c(logLik(model)), aic = AIC(model),
    deviances = c(model$deviance, model$null.deviance), predicted = head(fitted(model)),
    terms = by_terms(model)
  ),
  polr = function(model, data) list(
    estimate = coef(model), std_error = sqrt(diag(vcov(model)))[names(coef(model))],
    cutpoints = model$zeta, log_likelihood = c(logLik(model)), aic = AIC(model), bic = BIC(model),
    predicted = t(head(fitted(model))), terms = by_terms(model)
  ),
  multinom = function(model, data) list(
    estimate = t(coef(model)), std_error = sqrt(diag(vcov(model))),
    log_likelihood = c(logLik(model)), aic = AIC(model), predicted = t(head(fitted(model)))
  ),
  coxph = function(model, data) {
    rows <- head(data[complete.cases(data), ], 3)
    times <- quantile(data$time, c(0.1, 0.3), type = 1)
    each <- function(i) summary(survfit(model, rows[i, ]), times, extend = TRUE)$surv
    # For robust fits too, the tests of proportional hazards are the classical ones.
    plain <- update(model, robust = FALSE, cluster = NULL, id = NULL)
    list(
      estimate = coef(model), std_error = sqrt(diag(vcov(model))), bic = BIC(model),
      log_likelihood = c(logLik(model)), concordance = model$concordance[["concordance"]],
      hazards = cox.zph(plain)$table[, "chisq"], survival = sapply(1:3, each),
      printed = capture.output(summary(model))
    )
  },
  survfit = function(model, data) {
    at <- summary(model, times = quantile(data$time, c(0.1, 0.3), type = 1), extend = TRUE)
    list(
      medians = t(summary(model)$table[, c("events", "median", "0.95LCL", "0.95UCL")]),
      at = rbind(at$surv, at$std.err, at$lower, at$upper),
      log_rank = if (is.null(model$call$weights) && model$type == "right")
        survdiff(eval(model$call$formula), data)$chisq
    )
  }
)

answer <- function(problem) {
  # Functions that refit look for the data here.
  rows <- read.csv(file.path(folder, problem$file))
  rows$count <- as.numeric(rows$count)  # cox.zph fails on integer weights
  assign("data", rows, globalenv())
  assign("covariance", NULL, globalenv())
  doubts <- c()
  found <- tryCatch(
    withCallingHandlers({
      eval(parse(text = problem$code), globalenv())
      # By default, coxph stops so early that a last printed digit can be off.
      if (problem$kind == "coxph") assign("model", update(model, eps = 1e-11), globalenv())
      own <- figures[[problem$kind]](model, data)
      if (!is.null(covariance)) {
        own$std_error <- sqrt(diag(covariance))[seq_along(own$std_error)]
        own$terms <- NULL
      }
      lapply(Filter(length, own), function(x) I(unname(c(x))))
    }, warning = function(w) {
      doubts <<- c(doubts, conditionMessage(w))
      invokeRestart("muffleWarning")
    }),
    error = function(e) {
      doubts <<- c(doubts, conditionMessage(e))
      NULL
    }
  )
  list(figures = found, doubts = as.list(unique(doubts)))
}

problems <- jsonlite::read_json(file.path(folder, "problems.json"))
jsonlite::write_json(lapply(problems, answer), file.path(folder, "answers.json"),
                     digits = 13, auto_unbox = TRUE, na = "null", null = "null")
