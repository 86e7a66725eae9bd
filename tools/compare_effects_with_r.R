# Answers the questions that compare_effects_with_r.py wrote to a folder. Each is a call of one of the
# functions below, which return figures in the order of statreg's frames.
suppressMessages({library(jsonlite); library(splines); library(sandwich); library(emmeans); library(marginaleffects)})
folder <- commandArgs(TRUE)[1]

covariance <- function(m, errors) if (is.null(errors)) vcov(m, complete = FALSE) else errors(m)

average <- function(m, errors, name, by, at, type, ratio) {
  if (anyNA(coef(m))) stop("aliased columns, which marginaleffects takes as zero")
  rows <- d[rownames(m$model), ]
  rows$weight <- if (is.null(weights(m))) 1 else weights(m)
  rows <- droplevels(rows[rows$weight > 0, ])
  rows$group_of <- if (is.null(by)) 1 else as.integer(factor(rows[[by]]))
  rows[names(at)] <- at
  is_number <- is.numeric(rows[[name]]) && !grepl(sprintf("factor(%s)", name), deparse1(formula(m)), fixed = TRUE)
  comparison <- if (ratio) "lnratioavg" else if (is_number) "dydx" else "difference"
  # With marginaleffects' own steps, rounding leaves an error only two or three digits.
  has_pole <- family(m)$link %in% c("inverse", "1/mu^2")
  step <- if (is_number && !ratio) (if (has_pole) 5e-6 else 1e-4) * sd(d[[name]], na.rm = TRUE)
  found <- avg_comparisons(m, variables = name, newdata = rows, by = "group_of", wts = "weight", eps = step,
    comparison = comparison, vcov = covariance(m, errors), type = if (inherits(m, "glm")) type else "response",
    numderiv = list("fdcenter", eps = if (inherits(m, "glm")) 1e-5 else if (ratio) 1e-5 * max(1, min(abs(coef(m)))) else 1))
  found$std.error[is.na(found$std.error) & !is.na(found$estimate)] <- 0 # it prints NA for a zero
  moved <- function(by) predict(m, replace(rows, name, rows[[name]] + by), type = if (inherits(m, "glm")) type else "response")
  if (ratio && is_number && isTRUE(all(found$estimate == 0)) && !isTRUE(all.equal(moved(0), moved(1))))
    stop("marginaleffects disagrees with R's predict()")
  if (!is.null(step)) {
    slopes <- (moved(step / 2) - moved(-step / 2)) / step
    own <- rowsum(slopes * rows$weight, rows$group_of) / rowsum(rows$weight, rows$group_of)
    if (!isTRUE(all.equal(sort(own), sort(found$estimate), 1e-5))) stop("marginaleffects disagrees with R's predict()")
  }
  levels <- levels(factor(rows[[name]]))
  found <- found[order(match(sub("^(ln\\(mean\\()?([^ )]*).*", "\\2", found$contrast), levels), found$group_of), ]
  if (ratio) exp(found$estimate) * cbind(1, found$std.error) else cbind(found$estimate, found$std.error)
}

grid <- function(m, errors, df, name, by, ...) {
  ask <- function(...) emmeans(m, name, by = by, vcov. = covariance(m, errors), df = df, data = d[rownames(m$model), ], ...)
  # emmeans would take one number for nested in another, once both have several values.
  if (is.null(m$contrasts)) ask(nesting = NULL, ...) else ask(...)
}
after_labels <- function(table, columns) table[which(names(table) == "SE") + columns]
means <- function(...) after_labels(as.data.frame(summary(grid(...))), c(-1, 0, 2, 3))
contrasts_of <- function(method, adjust, ...) {
  set.seed(1)
  table <- as.data.frame(summary(contrast(grid(...), method, adjust = adjust), infer = TRUE))
  if (adjust == "mvt" && any(is.na(table$p.value) & table$SE > 0, na.rm = TRUE)) stop("the multivariate t failed")
  cbind(table$estimate, table$SE, table$p.value, table[[which(names(table) == "SE") + 3]] - table$estimate)
}

delta <- function(m, errors, text, at) {
  b <- coef(m)[!is.na(coef(m))]
  found <- car::deltaMethod(setNames(b[at], c("p", "q")), text, vcov. = unname(covariance(m, errors)[at, at]))
  cbind(found$Estimate, found$SE)
}

is_ill_conditioned <- function(m) {
  x <- model.matrix(m)[, !is.na(coef(m)), drop = FALSE]
  kappa(sweep(x, 2, sqrt(colSums(x^2)), "/"), exact = TRUE) > 1e4
}

answers <- lapply(read_json(file.path(folder, "problems.json")), function(problem) {
  d <<- read.csv(file.path(folder, paste0(problem$id, ".csv")), na.strings = "")
  d$a <<- factor(d$a, c("amber", "Blue", "cyan"))
  d$g <<- factor(d$g)
  d$b <<- factor(d$b, c("low", "high", "mid"))
  d$o <<- factor(d$o, c("S", "M", "L", "XL"), ordered = TRUE)
  m <<- tryCatch(suppressWarnings(eval(str2lang(problem$call), globalenv())), error = function(e) NULL)
  fault <- if (!is.null(m) && is_ill_conditioned(m)) "nearly collinear columns cost R's covariance its digits" else ""
  lapply(problem$questions, function(code) tryCatch(
    list(fault = fault, values = I(as.vector(t(as.matrix(suppressMessages(suppressWarnings(eval(str2lang(code), globalenv())))))))),
    error = function(e) list(error = conditionMessage(e))))
})
write_json(answers, file.path(folder, "answers.json"), digits = NA, auto_unbox = TRUE, na = "string")
