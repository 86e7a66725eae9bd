# Runs the calls that compare_tests_with_r.py wrote, and writes R's figures and printouts.
suppressMessages(library(jsonlite))
folder <- commandArgs(TRUE)[1]
problems <- read_json(file.path(folder, "problems.json"))

# fisher.test solves for the odds ratio and its interval to about four digits. This goes on to ten.
odds_ratio <- function(counts, alternative, level) {
  first <- sum(counts[, 1]); second <- sum(counts[, 2]); drawn <- sum(counts[1, ]); seen <- counts[1, 1]
  cells <- max(0, drawn - second):min(drawn, first)
  solve <- function(of, target) exp(uniroot(function(log_ratio) {
    logs <- dhyper(cells, first, second, drawn, log = TRUE) + cells * log_ratio
    weighted.mean(of, exp(logs - max(logs))) - target
  }, c(-40, 40), tol = 1e-12)$root)
  tail <- (1 - level) / (if (alternative == "two.sided") 2 else 1)
  least <- seen == min(cells); most <- seen == max(cells)
  c(if (least) 0 else if (most) Inf else solve(cells, seen),
    if (least || alternative == "less") 0 else solve(cells >= seen, tail),
    if (most || alternative == "greater") Inf else solve(cells <= seen, tail))
}

# Effect sizes, each by another route than statreg's.
r_squared <- function(y, g) summary(lm(y ~ factor(g)))$r.squared
cohens_d <- function(y, g, mu) { m <- lm(y ~ factor(g)); (-coef(m)[[2]] - mu) / sigma(m) }
standardized <- function(x) mean(x, na.rm = TRUE) / sd(x, na.rm = TRUE)
dominance <- function(y, g, mu) {
  both <- split(y, g, drop = TRUE)
  mean(sign(outer(both[[1]] - mu, both[[2]], "-")), na.rm = TRUE)
}
signed_share <- function(x) { x <- x[!is.na(x) & x != 0]; weighted.mean(sign(x), rank(abs(x))) }
cramers_v <- function(counts) sqrt(summary(counts)$statistic / sum(counts) / (min(dim(counts)) - 1))

answer <- function(problem) {
  d <- read.csv(file.path(folder, paste0(problem$seed, ".csv")), na.strings = "")
  run <- function(code) eval(str2lang(code), list(d = d))
  m <- run(problem$call)
  if (is.table(m)) return(list(lines = I(capture.output(m)), figures = list()))
  if (grepl("Fisher", m$method)) {
    counts <- run(m$data.name)
    if (!is.null(m$estimate)) {
      precise <- odds_ratio(counts, m$alternative, attr(m$conf.int, "conf.level"))
      m$estimate[] <- precise[1]; m$conf.int[] <- precise[2:3]
    }
  }
  estimate <- if (length(m$estimate) == 2) -diff(m$estimate) else m$estimate
  figures <- list(statistic = m$statistic, df = m$parameter[1], p_value = m$p.value, estimate = estimate,
                  df_denominator = if (length(m$parameter) == 2) m$parameter[2],
                  conf_low = m$conf.int[1], conf_high = m$conf.int[2], effect_size = run(problem$effect))
  list(lines = I(capture.output(m)), figures = lapply(Filter(length, figures), sprintf, fmt = "%.17g"))
}

answers <- lapply(problems, function(problem) {
  tryCatch(suppressWarnings(answer(problem)), error = function(e) list(error = conditionMessage(e)))
})
write_json(answers, file.path(folder, "answers.json"), auto_unbox = TRUE)
