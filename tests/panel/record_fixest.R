# Rscript record_fixest.R writes fixest.json, from the models in the list below.
suppressMessages({library(fixest); library(jsonlite)})
setFixest_notes(FALSE)
read <- function(name) read.csv(sprintf("../../statreg/datasets/%s.csv", name), na.strings = c("", "NA"))
cases <- list(
  list("airquality", "Ozone ~ Wind + Temp | Month + Day", cluster = "Day"),
  list("airquality", "Ozone ~ Wind + Temp | Month + Day", cluster = c("Day", "Month")),
  list("airquality", "Ozone ~ Wind + Temp + Solar.R + log(Day) | Month", cluster = c("Day", "Month")),
  list("airquality", "Ozone ~ Wind | Month", cluster = "Day", weights = "Temp"),
  list("airquality", "Ozone ~ Wind | Month + Day", cluster = "Day", family = "poisson"),
  list("airquality", "I(Temp > 80) ~ Wind | Day", cluster = "Day", family = "binomial"),
  list("airquality", "Ozone ~ Wind | Month | Temp ~ Solar.R + Day"),
  list("airquality", "Ozone ~ Wind | Month | Temp ~ Solar.R", cluster = "Day"),
  list("penguins", "body_mass ~ flipper_len + sex | species^year + island", cluster = "year"),
  list("penguins", "body_mass ~ sex | bill_len + bill_dep ~ species + flipper_len")
)
record <- function(case) {
  side <- function(names) if (!is.null(names)) reformulate(names)
  arguments <- list(
    as.formula(case[[2]]), read(case[[1]]), cluster = side(case$cluster),
    weights = side(case$weights), fixef.tol = 1e-10
  )
  m <- if (is.null(case$family)) do.call(feols, arguments) else
    do.call(feglm, c(arguments, family = case$family, glm.tol = 1e-12))
  found <- list(
    data = case[[1]], formula = case[[2]], options = case[-(1:2)], nobs = nobs(m),
    coef = as.list(setNames(coef(m), sub("^fit_", "", names(coef(m))))), errors = I(unname(se(m)))
  )
  if (isTRUE(m$is_iv)) {
    tests <- fitstat(m, ~ ivwald1 + wh + sargan)
    found$tests <- lapply(tests[sapply(tests, is.list)], `[[`, "stat")
  } else if (case[[1]] == "airquality") {
    found$effects <- lapply(fixef(m), as.list)
  }
  found
}
write_json(suppressWarnings(lapply(cases, record)), "fixest.json", auto_unbox = TRUE, digits = 12)
