# Writes effects.json. Each case pairs statreg's expression with R's figures and printed lines.
suppressMessages({library(emmeans); library(marginaleffects); library(sandwich); library(splines); library(jsonlite)})
cars <- transform(mtcars, w = rep(c(0, 1, 2, 3), 8))
birds <- na.omit(penguins)
cases <- list()

case <- function(python, table, columns, lines = character(), rtol = 1e-7) {
  table <- as.data.frame(table)
  cases[[python]] <<- list(figures = lapply(columns, function(name) I(table[[name]])), lines = I(lines), rtol = rtol)
}
effect <- function(python, found) case(python, found, list(estimate = "estimate", std_error = "std.error"), rtol = 2e-4)
# With its own step in the coefficients, rounding leaves an error only three digits.
average <- function(m, ...) avg_slopes(m, ..., numderiv = "richardson")

logit <- 'glm("vs ~ mpg + am", cars, family="binomial"'
g <- glm(vs ~ mpg + am, binomial, cars)
effect(paste0(logit, ').effects(["am", "mpg"])'), average(g))
effect(paste0(logit, ', vcov="HC1").effects("mpg", by="cyl")'), average(g, variables = "mpg", by = "cyl", newdata = cars[order(cars$cyl), ], vcov = vcovHC(g, "HC1")))
effect(paste0(logit, ').effects("am", at={"mpg": [18, 22]})'),
       average(g, variables = "am", by = "mpg", newdata = datagrid(model = g, mpg = c(18, 22), grid_type = "counterfactual")))
ratios <- transform(as.data.frame(avg_comparisons(g, comparison = "lnratioavg", numderiv = "fdcenter")),
                    estimate = exp(estimate), conf.low = exp(conf.low))
case(paste0(logit, ').effects(["am", "mpg"], ratio=True)'), ratios, list(estimate = "estimate", conf_low = "conf.low", statistic = "statistic"), rtol = 2e-4)
counts <- glm(carb ~ ns(wt, 2) * am + log(hp) + offset(log(gear)), poisson, cars, weights = w)
for (scale in c("response", "link"))
  effect(sprintf('glm("carb ~ ns(wt, 2) * am + log(hp) + offset(log(gear))", cars, family="poisson", weights="w").effects(["am", "hp", "wt"], scale="%s")', scale),
         average(counts, variables = c("am", "hp", "wt"), newdata = cars[cars$w > 0, ], wts = "w", type = scale))
effect('glm("cbind(carb, gear) ~ wt", cars, family="binomial").effects()',
       average(glm(cbind(carb, gear) ~ wt, binomial, cars), newdata = cars, wts = cars$carb + cars$gear))
mass <- 'fit("body_mass ~ flipper_len * species + sex * island", penguins)'
m <- lm(body_mass ~ flipper_len * species + sex * island, birds)
effect(paste0(mass, '.effects(["flipper_len", "island", "sex", "species"])'), average(m))

grid <- function(python, result, print = TRUE, rtol = 1e-7) {
  table <- as.data.frame(suppressMessages(summary(result, infer = TRUE)))
  at <- which(names(table) == "SE")
  columns <- list(estimate = at - 1, std_error = at, conf_low = at + 2, conf_high = at + 3)
  if ("contrast" %in% names(table)) columns$p_value <- "p.value"
  case(python, table, columns, if (print) capture.output(print(result)) else character(), rtol)
}
grid(paste0(mass, '.means("species", weights="proportional")'), emmeans(m, "species", weights = "proportional"))
grid(paste0(mass, '.means("species", weights="proportional", at={"island": ["Biscoe", "Dream"]})'),
     emmeans(m, "species", weights = "proportional", at = list(island = c("Biscoe", "Dream"))))
grid(paste0(mass, '.means("flipper_len", by="species", at={"flipper_len": [190, 200.5]})'),
     emmeans(m, "flipper_len", by = "species", at = list(flipper_len = c(190, 200.5))), print = FALSE) # it prints 200.5 as 200
grid(paste0(mass, '.pairwise("species", at={"flipper_len": 181}, adjust="sidak")'),
     pairs(emmeans(m, "species", at = list(flipper_len = 181)), adjust = "sidak"))
grid(paste0(mass, '.contrast("species", "control", by="sex", adjust="fdr")'), contrast(emmeans(m, "species", by = "sex"), "trt.vs.ctrl", adjust = "fdr"))
grid(paste0(mass, '.contrast("island", {"west": {"Biscoe": 1, "Dream": -0.5, "Torgersen": -0.5}, "east": [0, 1, -1]})'),
     contrast(emmeans(m, "island"), list(west = c(1, -0.5, -0.5), east = c(0, 1, -1))))
crossed <- emmeans(lm(body_mass ~ species * factor(year) * sex, birds), c("species", "year"), by = "sex")
grid('fit("body_mass ~ species * factor(year) * sex", penguins).contrast(["species", "year"], ["control", "poly"], by="sex", adjust="holm")',
     contrast(crossed, interaction = c("trt.vs.ctrl", "poly"), adjust = "holm"), print = FALSE)
months <- emmeans(lm(Ozone ~ factor(Month) + Wind, airquality), "Month")
grid('fit("Ozone ~ factor(Month) + Wind", air).contrast("Month", "poly")', contrast(months, "poly"))
grid('fit("Ozone ~ factor(Month) + Wind", air).contrast("Month", "consecutive", adjust="holm")', contrast(months, "consec", adjust = "holm"))
rates <- 'glm("carb ~ factor(cyl) + am + offset(log(gear))", cars, family="poisson", weights="w")'
g <- glm(carb ~ factor(cyl) + am + offset(log(gear)), poisson, cars, weights = w)
per_unit <- emmeans(g, "cyl", offset = 0, weights = "proportional", type = "response")
grid(paste0(rates, '.means("cyl", offset=0, weights="proportional", scale="response")'), per_unit)
grid(paste0(rates, '.contrast("cyl", "control", scale="response")'), contrast(per_unit, "trt.vs.ctrl", adjust = "none"))
grid('glm("sqrt(mpg) ~ factor(cyl)", cars, family="gaussian", link="log").means("cyl", scale="response")',
     emmeans(glm(sqrt(mpg) ~ factor(cyl), gaussian("log"), cars), "cyl", type = "response"))
grid('fit("scale(mpg) ~ factor(cyl)", cars).means("cyl", scale="response")', emmeans(lm(scale(mpg) ~ factor(cyl), cars), "cyl", type = "response"))

# emmeans simulates the multivariate t roughly, so this asks mvtnorm for more digits.
set.seed(1)
for (scheme in c("control", "consecutive")) {
  own <- contrast(months, c(control = "trt.vs.ctrl", consecutive = "consec")[[scheme]])
  table <- summary(own, adjust = "none")
  table$p.value <- sapply(abs(table$t.ratio), function(t) 1 - mvtnorm::pmvt(rep(-t, 4), rep(t, 4), df = table$df[1],
    corr = cov2cor(vcov(own)), algorithm = mvtnorm::GenzBretz(maxpts = 2e6, abseps = 1e-6)))
  case(sprintf('fit("Ozone ~ factor(Month) + Wind", air).contrast("Month", "%s", adjust="dunnett")', scheme), table, list(p_value = "p.value"), rtol = 2e-3)
}

m <- lm(mpg ~ wt + hp, cars)
for (text in c("wt / hp", "-wt^2 * exp(hp)", "sqrt(1 - wt)^hp + 2 * pnorm(hp)", "log(-wt) - atan(hp / 3)"))
  case(sprintf('fit("mpg ~ wt + hp", cars, vcov="HC3").estimate("%s")', text), car::deltaMethod(m, text, vcov. = vcovHC(m)), list(estimate = "Estimate", std_error = "SE"))

write_json(cases, "effects.json", digits = NA, auto_unbox = TRUE, na = "null", pretty = TRUE)
