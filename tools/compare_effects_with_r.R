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
  # Its default step, a 10,000th of the range, leaves six digits.
  step <- if (is_number && !ratio) 1e-5 * sd(d[[name]], na.rm = TRUE)
  found <- avg_comparisons(m, variables = name, newdata = rows, by = "group_of", wts = "weight", eps = step,
    comparison = comparison, vcov = covariance(m, errors), type = if (inherits(m, "glm")) type else "response",
    numderiv = "fdcenter")
  levels <- levels(factor(rows[[name]]))
  found <- found[order(match(sub("^(ln\\(mean\\()?([^ )]*).*", "\\2", found$contrast), levels), found$group_of), ]
  if (ratio) exp(found$estimate) * cbind(1, found$std.error) else cbind(found$estimate, found$std.error)
}

grid <- function(m, errors, df, name, by, ...)
  emmeans(m, name, by = by, vcov. = covariance(m, errors), df = df, data = d[rownames(m$model), ], ...)
after_labels <- function(table, columns) table[which(names(table) == "SE") + columns]
means <- function(...) after_labels(as.data.frame(summary(grid(...))), c(-1, 0, 2, 3))
contrasts_of <- function(method, adjust, ...) {
  set.seed(1)
  table <- as.data.frame(summary(contrast(grid(...), method, adjust = adjust), infer = TRUE))
  cbind(table$estimate, table$SE, table$p.value, table[[which(names(table) == "SE") + 3]] - table$estimate)
}

delta <- function(m, errors, text, at) {
  b <- coef(m)[!is.na(coef(m))]
  found <- car::deltaMethod(setNames(b[at], c("p", "q")), text, vcov. = unname(covariance(m, errors)[at, at]))
  cbind(found$Estimate, found$SE)
}

answers <- lapply(read_json(file.path(folder, "problems.json")), function(problem) {
  d <<- read.csv(file.path(folder, paste0(problem$id, ".csv")), na.strings = "")
  d$a <<- factor(d$a, c("amber", "Blue", "cyan"))
  d$g <<- factor(d$g)
  d$b <<- factor(d$b, c("low", "high", "mid"))
  d$o <<- factor(d$o, c("S", "M", "L", "XL"), ordered = TRUE)
  m <<- tryCatch(suppressWarnings(eval(str2lang(problem$call), globalenv())), error = function(e) NULL)
  lapply(problem$questions, function(code) tryCatch(
    list(values = I(as.vector(t(as.matrix(suppressMessages(suppressWarnings(eval(str2lang(code), globalenv())))))))),
    error = function(e) list(error = conditionMessage(e))))
})
write_json(answers, file.path(folder, "answers.json"), digits = NA, auto_unbox = TRUE, na = "string")
