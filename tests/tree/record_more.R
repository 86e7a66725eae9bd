# Writes more.json: survival trees, snipping, residuals and held-out predictions.
library(rpart)
library(survival)

# The same rows as `trial` in conftest.py.
trial <- function(size, per_unit) {
  at <- seq_len(size)
  draw <- function(step) (at * at * step) %% 10007 / 10007
  x <- round(40 + 30 * draw(31), 1)
  g <- factor(letters[1 + floor(4 * draw(57))])
  life <- (0.01 + draw(101)) * ifelse(x > 55, 4, 10) * ifelse(g == "b", 0.5, 1)
  end <- 0.5 + 12 * draw(211)
  data.frame(time = ceiling(pmin(life, end) * per_unit) / per_unit, died = as.numeric(life <= end),
             x = ifelse(at %% 17 == 0, NA, x), z = round(x + 20 * draw(307)), g, w = 1 + at %% 3, o = at %% 5 / 10)
}
small <- trial(150, 4)
large <- trial(2500, 1e5)
air <- transform(airquality, days = 1 + Day / 10)
cases <- list()

case <- function(python, call, data, snip = 2) {
  set.seed(0)
  model <- eval(substitute(call), list(data = data))
  model$call$data <- data
  from <- function(lines, first) I(lines[grep(first, lines)[1]:length(lines)])
  first <- 1:25
  types <- if (model$method %in% c("anova", "class")) c("usual", "pearson", "deviance") else "usual"
  snipped <- snip.rpart(model, snip)
  set.seed(0)
  held_out <- xpred.rpart(model)
  model$call$data <- quote(data)
  cases[[python]] <<- list(
    data = deparse(substitute(data)), snip = I(snip),
    print = I(capture.output(print(model))),
    table = unname(model$cptable[, 1:3]),
    printcp = if (is.null(model$call$parms$loss)) from(capture.output(printcp(model)), "^Variables") else I(character()),
    summary = from(capture.output(summary(model)), "^Variable importance"),
    residuals = sapply(types, function(type) unname(residuals(model, type)[first]), simplify = FALSE),
    snipped = I(capture.output(print(snipped))),
    then_pruned = I(capture.output(print(prune(snipped, cp = 0.025)))),
    cps = as.numeric(colnames(held_out)), xpred = unname(held_out[first, ])
  )
}

f <- Surv(time, died) ~ x + z + g
case('"Surv(time, died) ~ x + z + g"', rpart(f, data), small)
case('"Surv(time, died) ~ x + z + g", weights="w", shrink=0.5', rpart(f, data, weights = w, parms = list(shrink = 0.5)), small, 3)
case('"Surv(time, died) ~ x + g + offset(o)"', rpart(Surv(time, died) ~ x + g + offset(o), data), small)
case('"Surv(time, died) ~ x + z + g", method="exp"', rpart(f, data, method = "exp"), large)
case('"Ozone ~ Solar.R + Wind + Temp"', rpart(Ozone ~ Solar.R + Wind + Temp, data), air, c(3, 9))
case('"cbind(days, Ozone) ~ Wind + Temp"', rpart(cbind(days, Ozone) ~ Wind + Temp, data), air)
case('"sex ~ body_mass + bill_dep", prior=[0.625, 0.375], loss=[[0, 2], [3, 0]]',
     rpart(sex ~ body_mass + bill_dep, data, parms = list(prior = c(0.625, 0.375), loss = rbind(c(0, 2), c(3, 0)))), penguins)

model <- rpart(f, small, cp = 0.03)
node <- as.numeric(rownames(model$frame))[model$where]
curves <- summary(survfit(Surv(time, died) ~ node, small), times = 1)
leaves <- list(estimate = curves$surv, conf_low = curves$lower, at_risk = curves$n.risk,
               concordance = concordance(Surv(time, died) ~ predict(model, small), small, reverse = TRUE)$concordance)

json <- function(x) jsonlite::toJSON(x, auto_unbox = TRUE, digits = I(12))
lines <- sprintf("%s: %s", sapply(names(cases), json), sapply(cases, json))
writeLines(c('{"cases": {', paste(lines, collapse = ",\n"), sprintf('},\n"leaves": %s}', json(leaves))), "more.json")
