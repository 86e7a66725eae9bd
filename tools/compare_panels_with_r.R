# Fits the panels that compare_panels_with_r.py wrote to a folder, and writes fixest's answers.
suppressMessages({library(jsonlite); library(fixest)})
setFixest_nthreads(1)
setFixest_notes(FALSE)
folder <- commandArgs(TRUE)[1]

answer <- function(problem) {
  d <- read.csv(file.path(folder, paste0(problem$id, ".csv")), na.strings = "")
  for (name in c("unit", "year", "firm", "region")) d[[paste0("by_", name)]] <- d[[name]]
  m <- eval(str2lang(problem$call))
  # fixest guesses how many effects are identified. Only clustered errors are to follow that guess.
  clustered <- grepl("cluster", problem$call)
  found <- list(
    names = sub("^fit_", "", sub("^I[(](I.*)[)]$", "\\1", names(coef(m)))),
    coef = coef(m), errors = se(m), rows = obs(m) - 1,
    residuals = resid(m, "response"), converged = !isFALSE(m$convStatus),
    df = degrees_freedom(m, "resid", vcov = "iid"), p_values = if (clustered) pvalue(m)
  )
  if (isTRUE(m$is_iv)) {
    tests <- fitstat(m, ~ ivwald1 + wh + sargan)
    statistic <- function(test) if (is.list(test)) test$stat else NA
    found$first_stages <- sapply(tests[grep("ivwald", names(tests))], statistic)
    found$wu_hausman <- statistic(tests$wh)
    found$sargan <- statistic(tests$sargan)
  } else if (m$method == "feols") {
    found$r_squared <- r2(m, c("r2", "wr2"))
  } else {
    found$deviance <- deviance(m)
  }
  lapply(found, unname)
}

problems <- fromJSON(file.path(folder, "problems.json"), simplifyVector = FALSE)
answers <- lapply(problems, function(problem) {
  tryCatch(
    suppressMessages(suppressWarnings(answer(problem))),
    error = function(e) list(error = conditionMessage(e))
  )
})
write_json(answers, file.path(folder, "answers.json"), digits = NA, na = "null", null = "null")
