# Writes choice.json: Rscript record_choice.R
options(warn = -1, width = 200)
d <- transform(mtcars, cyl = factor(cyl), w = carb / 2)
cases <- list(
  list("mpg ~ wt + cyl + hp", "", "~ . + qsec + wt:hp + cyl:wt + factor(gear)"),
  list("mpg ~ wt * cyl + disp + drat", "", "~ .^2 + qsec", "w"),
  list("mpg ~ wt + I(2 * wt) + hp + disp", "", "~ . + I(wt + hp) + am"),
  list("mpg ~ 0 + cyl + wt + factor(gear)", "", "~ . + hp"),
  list("mpg ~ drat + offset(-hp / 20)", "", "~ . + poly(wt, 2) * cyl + am"),
  list("vs ~ wt + disp + drat", "binomial", "~ . + carb + wt:disp"),
  list("carb ~ wt + hp + cyl", "poisson", "~ . + qsec + gear"),
  list("carb ~ wt + hp", "Gamma", "~ . + qsec + gear"),
  list("carb ~ wt + hp", "gaussian", "~ . + qsec + gear", "w"),
  list("carb ~ wt + hp", "quasipoisson", "~ . + qsec + gear")
)
printed <- function(x) capture.output(print(x))
record <- function(case) {
  call <- list(as.formula(case[[1]]), data = quote(d))
  if (case[[2]] != "") call$family <- as.name(case[[2]])
  if (length(case) > 3) call$weights <- as.name(case[[4]])
  m <- do.call(if (case[[2]] == "") "lm" else "glm", call)
  test <- if (case[[2]] == "") "F" else "Chisq"
  scope <- as.formula(case[[3]])
  parts <- predict(m, type = "terms", se.fit = TRUE)
  list(
    formula = case[[1]], family = case[[2]], scope = case[[3]], weighted = length(case) > 3,
    drop1 = printed(drop1(m, test = test)), add1 = printed(add1(m, scope, test = test)),
    steps = if (!is.na(AIC(m))) printed(step(m, scope, trace = 0)$anova) else list(),
    dfbetas = unname(dfbetas(m)[1:4, ]),
    partial = unname(residuals(m, "partial")[1:4, 1]),
    error = unname(parts$se.fit[which.max(d[[all.vars(formula(m))[2]]] |> as.numeric()), 1])
  )
}
powers <- seq(-2, 2, 0.1)
jsonlite::write_json(list(
  cases = lapply(cases, record),
  boxcox = MASS::boxcox(lm(mpg ~ wt + cyl, d), powers, plotit = FALSE)$y
), "choice.json", digits = NA, auto_unbox = TRUE)
